#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "armnn/BackendId.hpp"
#include "armnn/Exceptions.hpp"

namespace armnn {

struct BackendOptions {
  /// A value of one of five types. Reading it as another throws.
  class Var {
   public:
    explicit Var(bool value) : type_(Type::Bool), number_(value) {}
    explicit Var(int value) : type_(Type::Int), number_(value) {}
    explicit Var(unsigned int value) : type_(Type::UnsignedInt), number_(value) {}
    explicit Var(float value) : type_(Type::Float), number_(static_cast<double>(value)) {}
    explicit Var(std::string value) : type_(Type::String), text_(std::move(value)) {}
    explicit Var(const char* value) : Var(std::string(value)) {}
    template <typename Other>
    Var(Other) = delete;

    bool IsBool() const { return type_ == Type::Bool; }
    bool IsInt() const { return type_ == Type::Int; }
    bool IsUnsignedInt() const { return type_ == Type::UnsignedInt; }
    bool IsFloat() const { return type_ == Type::Float; }
    bool IsString() const { return type_ == Type::String; }

    bool AsBool() const { return As(Type::Bool).number_ > 0; }
    int AsInt() const { return static_cast<int>(As(Type::Int).number_); }
    unsigned int AsUnsignedInt() const {
      return static_cast<unsigned int>(As(Type::UnsignedInt).number_);
    }
    float AsFloat() const { return static_cast<float>(As(Type::Float).number_); }
    std::string AsString() const { return As(Type::String).text_; }
    std::string ToString() const;

   private:
    enum class Type { Bool, Int, UnsignedInt, Float, String };
    const Var& As(Type type) const;

    Type type_;
    double number_ = 0;  // It holds each of the other types exactly.
    std::string text_;
  };

  class BackendOption {
   public:
    template <typename T>
    BackendOption(std::string name, T value) : name_(std::move(name)), value_(std::move(value)) {}

    std::string GetName() const { return name_; }
    Var GetValue() const { return value_; }

   private:
    std::string name_;
    Var value_;
  };

  explicit BackendOptions(BackendId backend) : backend_(std::move(backend)) {}
  BackendOptions(BackendId backend, std::initializer_list<BackendOption> options)
      : backend_(std::move(backend)), options_(options) {}

  void AddOption(BackendOption option) { options_.push_back(std::move(option)); }
  const BackendId& GetBackendId() const noexcept { return backend_; }
  std::size_t GetOptionCount() const noexcept { return options_.size(); }
  const BackendOption& GetOption(std::size_t index) const { return options_.at(index); }

 private:
  BackendId backend_;
  std::vector<BackendOption> options_;
};

using NetworkOptions = std::vector<BackendOptions>;
using ModelOptions = std::vector<BackendOptions>;
using BackendCapabilities = BackendOptions;

/// Calls `use(name, value)` for each option of `backend`.
template <typename Use>
void ParseOptions(const std::vector<BackendOptions>& groups, const BackendId& backend, Use use) {
  for (const BackendOptions& group : groups) {
    for (std::size_t i = 0; group.GetBackendId() == backend && i < group.GetOptionCount(); ++i) {
      use(group.GetOption(i).GetName(), group.GetOption(i).GetValue());
    }
  }
}

inline bool ParseBooleanBackendOption(const BackendOptions::Var& value, bool otherwise) {
  return value.IsBool() ? value.AsBool() : otherwise;
}

inline int ParseIntBackendOption(const BackendOptions::Var& value, int otherwise) {
  return value.IsInt() ? value.AsInt() : otherwise;
}

inline std::string ParseStringBackendOption(const BackendOptions::Var& value,
                                            const std::string& otherwise) {
  return value.IsString() ? value.AsString() : otherwise;
}

}  // namespace armnn
