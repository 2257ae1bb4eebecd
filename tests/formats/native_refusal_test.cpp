// `.pinnace` files that are cut off, damaged, hostile or from a later release.

#include <native/schema_generated.h>

#include <functional>
#include <optional>

#include "base/mapped_file.hpp"
#include "formats/native/container.hpp"
#include "formats/native/export.hpp"
#include "graph/type_check.hpp"
#include "pinnace/model.hpp"
#include "support/graphs.hpp"
#include "support/round_trip.hpp"
#include "support/tensors.hpp"

namespace pinnace::test {
namespace {

namespace stored = native::schema;
using enum ErrorCode;
using FileBytes = std::vector<std::byte>;

constexpr std::size_t kHeaderBytes = 24;

FileBytes copy_of(const Bytes& file) { return {file.data(), file.data() + file.size()}; }
FileBytes sample() { return copy_of(map_file(PINNACE_VERSION_1_FILE)); }

auto loading(FileBytes file) {
  return [file = std::move(file)] { Model::from_bytes(file); };
}

/// A file taken apart, to be changed and put together again with a checksum that is right.
struct Forgery {
  explicit Forgery(const FileBytes& file) {
    const Bytes bytes = Bytes::copy_of(file);
    stored::GetModule(native::find_description(bytes.span()).data())->UnPackTo(&module);
    std::vector<std::uint64_t> sizes;
    sizes.reserve(module.buffers.size());
    for (const auto& buffer : module.buffers) sizes.push_back(buffer->size);
    buffers = native::find_buffers(bytes, sizes);
  }

  stored::GraphT& graph() const { return *module.graphs[module.main->graph]; }

  stored::NodeT& node(const std::string& op) const {
    for (const auto& each : module.graphs) {
      for (const auto& candidate : each->nodes) {
        if (candidate->op == op) return *candidate;
      }
    }
    throw std::out_of_range(op);
  }

  FileBytes with(std::span<const std::byte> description) const {
    return copy_of(joined(native::lay_out(description, buffers)));
  }

  FileBytes with(const flatbuffers::FlatBufferBuilder& builder) const {
    return with(std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize())));
  }

  FileBytes finish() const {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(stored::Module::Pack(builder, &module));
    return with(builder);
  }

  stored::ModuleT module;
  std::vector<Bytes> buffers;
};

TEST(NativeRefusal, SaysThatAFileIsCutOffAtAnyLength) {
  const FileBytes file = sample();
  for (std::ptrdiff_t size = 1; size < std::ssize(file); ++size) {
    EXPECT_THAT(loading({file.begin(), file.begin() + size}),
                fails_with(invalid_model, "cut off: it has " + std::to_string(size) + " bytes"));
  }
}

TEST(NativeRefusal, SaysThatAFileIsDamaged) {
  FileBytes file = sample();
  const std::size_t end = kHeaderBytes + native::find_description(file).size();
  constexpr std::size_t kChecksumOffset = 16;
  for (std::size_t at = kChecksumOffset; at < end; ++at) {
    FileBytes damaged = file;
    damaged[at] ^= std::byte{1} << at % 8;
    EXPECT_THAT(loading(damaged), fails_with(invalid_model, "does not match its checksum"));
  }
  FileBytes with_bad_constant = file;
  with_bad_constant.back() ^= std::byte{1};
  EXPECT_THAT(loading(with_bad_constant), fails_with(invalid_model, "the data of its constants"));
  EXPECT_THAT(loading(Forgery(file).with(FileBytes(64))), fails_with(invalid_model, "well formed"));
  EXPECT_THAT(loading(Forgery(file).with(FileBytes())), fails_with(invalid_model, "well formed"));
  file.emplace_back();
  EXPECT_THAT(loading(file), fails_with(invalid_model, "but the model ends after"));
  file[8] = {};
  EXPECT_THAT(loading(file), fails_with(invalid_model, "its header makes no sense"));
}

// A sanitized build also finds any read out of bounds.
TEST(NativeRefusal, SurvivesChangedBytesBehindAChecksumThatIsRight) {
  const FileBytes file = sample();
  const Forgery forgery(file);
  const std::span<const std::byte> original = native::find_description(file);
  Random random(1);
  int loaded = 0;
  constexpr int kAttempts = 10'000;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    FileBytes description(original.begin(), original.end());
    for (int changes = attempt % 3; changes >= 0; --changes) {
      const auto byte = random.pick<std::int64_t>({0, 1, 2, 4, 255, random.integer(0, 255)});
      description[random.integer(0, std::ssize(description) - 1)] = static_cast<std::byte>(byte);
    }
    std::optional<Model> model;
    try {
      model = Model::from_bytes(forgery.with(description));
    } catch (const Error& error) {
      EXPECT_THAT(error.code(), testing::AnyOf(invalid_model, unsupported, limit_exceeded))
          << error.what();
      continue;
    }
    ++loaded;
    Model::from_bytes(model->to_bytes());
  }
  EXPECT_GT(loaded, 0);
  EXPECT_LT(loaded, kAttempts);
}

struct Change {
  std::function<void(Forgery&)> apply;
  std::string message;
};

void expect_refusals(ErrorCode code, const std::vector<Change>& changes) {
  for (const auto& [apply, message] : changes) {
    Forgery forgery(sample());
    apply(forgery);
    EXPECT_THAT(loading(forgery.finish()), fails_with(code, message));
  }
}

TEST(NativeRefusal, NamesWhatIsWrong) {
  const auto kind = [](Forgery& f) -> auto& { return *f.node("Unary").attributes[0]; };
  expect_refusals(
      invalid_model,
      {
          {[](Forgery& f) { f.module.main->graph = 99; }, "there is no graph 99"},
          {[](Forgery& f) { f.node("While").bodies[0] = f.module.main->graph; },
           "While 'loop': there is no earlier graph 2"},
          {[](Forgery& f) { f.graph().values[0]->buffer = 99; }, "'n': there is no buffer 99"},
          {[](Forgery& f) { f.module.buffers[0]->size = UINT64_MAX; }, "larger than any file"},
          {[](Forgery& f) { f.module.buffers[0]->size = 3; }, "takes 4 bytes, but there are 3"},
          {[&](Forgery& f) { kind(f).setting.Set(stored::IntegerT()); }, "'kind' has the wrong"},
          {[](Forgery& f) { f.node("Unary").attributes[1]->name = "kind"; }, "given twice"},
          {[](Forgery& f) { f.node("While").inputs[0] = 99; }, "there is no tensor 99"},
          {[](Forgery& f) { f.module.variables.clear(); }, "there is no variable 'steps'"},
      });
}

TEST(NativeRefusal, NamesWhatANewerReleaseWrote) {
  const auto kind = [](Forgery& f) -> auto& { return *f.node("Unary").attributes[0]; };
  const std::string newer = "a newer Pinnace wrote the file: it uses ";
  expect_refusals(
      unsupported,
      {
          {[](Forgery& f) { f.node("Unary").op = "Warp"; }, newer + "the operator 'Warp'"},
          {[&](Forgery& f) { kind(f).name = "mood"; }, newer + "the attribute 'mood'"},
          {[&](Forgery& f) { kind(f).setting.AsText()->value = "odd"; },
           "Unary 'leak': " + newer + "'odd' for the attribute 'kind'"},
          {[](Forgery& f) { f.graph().values[0]->dtype = "int3"; },
           "tensor 'n': " + newer + "the data type 'int3'"},
      });
  FileBytes file = sample();
  file[8] = std::byte{200};
  EXPECT_THAT(loading(file), fails_with(unsupported, newer + "version 200 of the format"));
}

TEST(NativeRefusal, RefusesANewKindOfAttribute) {
  const Forgery forgery(sample());
  FileBytes file = sample();
  const std::span<const std::byte> description = native::find_description(file);
  const stored::Module& module = *stored::GetModule(description.data());
  const auto* attribute = reinterpret_cast<const flatbuffers::Table*>(
      module.graphs()->Get(0)->nodes()->Get(0)->attributes()->Get(0));
  *const_cast<std::uint8_t*>(attribute->GetAddressOf(stored::Attribute::VT_SETTING_TYPE)) = 200;
  EXPECT_THAT(loading(forgery.with(description)),
              fails_with(unsupported, "a new kind of value for the attribute 'to'"));
}

TEST(NativeRefusal, RefusesANewFieldButPassesOverANote) {
  Forgery forgery(sample());
  forgery.module.notes.push_back(std::make_unique<stored::NoteT>());
  forgery.module.notes[0]->name = "labels";
  EXPECT_EQ(Model::from_bytes(forgery.finish()).to_bytes(), Model::from_bytes(sample()).to_bytes());

  using flatbuffers::Offset;
  flatbuffers::FlatBufferBuilder builder;
  const auto main = stored::EntryPoint::Pack(builder, forgery.module.main.get());
  const auto empty = builder.CreateVector(std::vector<Offset<void>>());
  stored::ModuleBuilder module(builder);
  module.add_main(main);
  for (const auto field : {stored::Module::VT_BUFFERS, stored::Module::VT_GRAPHS,
                           stored::Module::VT_SIGNATURES, stored::Module::VT_VARIABLES}) {
    builder.AddOffset(field, empty);
  }
  const auto known = stored::Module::MiniReflectTypeTable()->num_elems;
  builder.AddElement(flatbuffers::FieldIndexToOffset(static_cast<std::uint16_t>(known)), 1, 0);
  builder.Finish(module.Finish());
  EXPECT_THAT(loading(forgery.with(builder)), fails_with(unsupported, "a new field of the model"));
}

std::vector<std::uint8_t> metadata_note(const std::vector<stored::PortMetadataT>& ports) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<stored::PortMetadata>> tables;
  tables.reserve(ports.size());
  for (const stored::PortMetadataT& port : ports) {
    tables.push_back(stored::CreatePortMetadataDirect(
        builder, port.entry_point, port.port, port.labels.c_str(), &port.mean, &port.deviation));
  }
  builder.Finish(stored::CreateMetadataNoteDirect(builder, &tables));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

Model sample_with_metadata(std::vector<std::uint8_t> note) {
  Forgery forgery(sample());
  forgery.module.notes.push_back(std::make_unique<stored::NoteT>());
  forgery.module.notes[0]->name = "tensor_metadata";
  forgery.module.notes[0]->content = std::move(note);
  return Model::from_bytes(forgery.finish());
}

stored::PortMetadataT normalized_port(std::uint32_t entry_point, std::uint32_t port,
                                      float deviation) {
  stored::PortMetadataT result;
  result.entry_point = entry_point;
  result.port = port;
  result.mean = {3};
  result.deviation = {deviation};
  return result;
}

TEST(NativeRefusal, DropsTheWholeOfAMalformedMetadataNote) {
  const stored::PortMetadataT of_main = normalized_port(0, 1, 2);
  const stored::PortMetadataT of_signature = normalized_port(1, 0, 4);
  const std::vector<std::uint8_t> sound = metadata_note({of_main, of_signature});
  const Model model = sample_with_metadata(sound);
  EXPECT_EQ(model.inputs()[1].metadata.deviation, std::vector<float>{2});
  EXPECT_EQ(model.signature("dense").inputs()[0].metadata.deviation, std::vector<float>{4});

  const auto plain = Model::from_bytes(sample()).to_bytes();
  ASSERT_NE(model.to_bytes(), plain);
  const std::vector<std::vector<std::uint8_t>> malformed{
      {sound.begin(), sound.begin() + std::ssize(sound) / 2},
      std::vector<std::uint8_t>(sound.size(), 0xFF),
      metadata_note({of_main, of_signature, normalized_port(2, 0, 1)}),   // No such entry point.
      metadata_note({of_main, of_signature, normalized_port(0, 99, 1)}),  // No such port.
      metadata_note({of_main, of_signature, normalized_port(0, 2, 0)}),   // A deviation of 0.
  };
  for (const auto& note : malformed) EXPECT_EQ(sample_with_metadata(note).to_bytes(), plain);
}

/// A file of `levels` graphs around a first one, in which each has `nodes` Ifs of the one before.
FileBytes nested_ifs(std::size_t levels, std::size_t nodes) {
  Forgery forgery(copy_of(joined(native::export_module(module_of(if_around(flag_body()))))));
  auto& graphs = forgery.module.graphs;
  while (graphs[1]->nodes.size() < nodes) {
    graphs[1]->nodes.push_back(std::make_unique<stored::NodeT>(*graphs[1]->nodes[0]));
  }
  for (std::uint32_t level = 1; level < levels; ++level) {
    graphs.push_back(std::make_unique<stored::GraphT>(*graphs[1]));
    for (const auto& node : graphs.back()->nodes) node->bodies = {level, level};
  }
  forgery.module.main->graph = static_cast<std::uint32_t>(levels);
  return forgery.finish();
}

TEST(NativeRefusal, BoundsWhatBodiesExpandTo) {
  EXPECT_NO_THROW(Model::from_bytes(nested_ifs(8, 1)));
  EXPECT_THAT(loading(nested_ifs(kMaxNesting + 1, 1)), fails_with(limit_exceeded, "32 levels"));
  EXPECT_THAT(loading(nested_ifs(kMaxNesting, 1)), fails_with(limit_exceeded, "expands past"));
  EXPECT_THAT(loading(nested_ifs(3, 100)), fails_with(limit_exceeded, "expands past"));
}

TEST(NativeRefusal, BoundsWhatSharedNamesExpandTo) {
  flatbuffers::FlatBufferBuilder builder;
  const auto output = stored::CreateOutputDirect(builder, std::string(100'000, 'y').c_str());
  const std::vector<flatbuffers::Offset<stored::Input>> inputs;
  const std::vector outputs(10'000, output);
  Forgery forgery(copy_of(joined(native::export_module(module_of({})))));
  const std::vector<flatbuffers::Offset<stored::Buffer>> buffers;
  const std::vector graphs{stored::Graph::Pack(builder, &forgery.graph())};
  const auto main = stored::CreateEntryPointDirect(builder, "", 0, &inputs, &outputs);
  const std::vector<flatbuffers::Offset<stored::EntryPoint>> signatures;
  const std::vector<flatbuffers::Offset<stored::Value>> variables;
  builder.Finish(
      stored::CreateModuleDirect(builder, &buffers, &graphs, main, &signatures, &variables));
  EXPECT_THAT(loading(forgery.with(builder)), fails_with(limit_exceeded, "expands past"));
}

TEST(NativeRefusal, WritesNothingThatItWouldNotRead) {
  Graph graph;
  graph.add_input(std::string(100'000, 'x'), floats({}));
  graph.values.resize(1000, Value(graph.values[0]));
  EXPECT_THAT([&] { native::export_module(module_of(graph)); },
              fails_with(limit_exceeded, "expands past"));
}

}  // namespace
}  // namespace pinnace::test
