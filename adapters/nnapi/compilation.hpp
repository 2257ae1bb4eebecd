// NNAPI's compilation. Once it is finished, any number of threads may use it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "client_model.hpp"
#include "diagnostics.hpp"
#include "specialization.hpp"

namespace pinnace::nnapi {

class Compilation {
 public:
  Compilation(std::shared_ptr<const ClientModel> model, bool is_for_named_device);

  void set_cache_folder(const std::filesystem::path& folder);
  void set_timeout(std::uint64_t nanoseconds);
  void finish();

  void require_open() const;
  void require_ready() const;

  /// NNAPI allows timeouts and timing only if the client has named the device.
  void require_named_device() const;

  const ClientModel& model() const { return *model_; }

  /// Fails unless it is ready, and has that input or output.
  Role role(Direction direction, std::size_t index) const;

  /// What the reports of its executions start from.
  const Report& report() const { return report_; }

  /// Compiles for these forms, unless they are among the last that it has met.
  std::shared_ptr<Specialization> specialize(const std::vector<InputForm>& forms,
                                             Clock::time_point deadline);

 private:
  enum class State { open, ready, failed };

  void compile_ahead(Clock::time_point deadline);

  std::shared_ptr<const ClientModel> model_;
  bool is_for_named_device_;
  std::uint64_t serial_number_;
  CompileOptions options_;
  Report report_;
  std::uint64_t timeout_ = 0;
  State state_ = State::open;
  std::mutex mutex_;
  std::list<std::shared_ptr<Specialization>> recent_;  ///< The latest comes first.
};

}  // namespace pinnace::nnapi

struct ANeuralNetworksCompilation : pinnace::nnapi::Handle<pinnace::nnapi::Compilation> {};
