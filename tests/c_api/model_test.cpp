// Errors, loading, describing and compiling. c99_test.c has the plain uses.

#include <thread>

#include "c_api/status.hpp"
#include "c_api/support.hpp"
#include "model/model_impl.hpp"
#include "runtime/models.hpp"

namespace pinnace::test {
namespace {

/// It takes "x" and "levels", and returns them as "y" and twice as "twin".
Model sample_model() {
  Net net;
  const Handle x = net.input("x", floats({kUnknown, 3}));
  const Handle levels = net.input("levels", {DataType::int8, {4, 2}, {{0.5F, 2}, {0, 0}, 1}});
  net.output("y", net.negate(x));
  net.output("levels", levels);
  net.output("twin", levels);
  Module module = *Model::Impl::of(net.build()).module;
  module.main.output_names[1] = "twin";
  module.main.metadata = {{.mean = {1, 2, 3}, .deviation = {4}}, {}, {.labels = {"a", "b", "c"}}};
  module.signatures = {module.main};
  module.signatures[0].name = "serve";
  module.signatures[0].input_names[0] = "question";
  return Model::Impl::wrap(module);
}

class CModel : public testing::Test {
 protected:
  ~CModel() override {
    pn_model_release(made);
    pn_program_release(program);
  }

  pn_status compile_with(const pn_compile_options& options) {
    pn_program_release(program);
    return pn_compile(model, &options, &program);
  }

  const pn_model handle{sample_model()};
  const pn_model* model = &handle;
  pn_model* made = nullptr;
  pn_program* program = nullptr;
  pn_tensor_info info = PN_TENSOR_INFO_INIT;
  std::size_t number = 0;
};

TEST(CErrors, NoExceptionEscapes) {
  EXPECT_THAT(c_api::status_of([] { throw 1; }), is_failure(PN_INTERNAL_ERROR, "unknown type"));
  EXPECT_THAT(c_api::status_of([] { throw std::length_error("too long"); }),
              is_failure(PN_INTERNAL_ERROR, "too long"));
  EXPECT_THAT(c_api::status_of([] { throw std::bad_alloc(); }),
              is_failure(PN_OUT_OF_MEMORY, "out of memory"));
}

TEST(CErrors, EachThreadKeepsItsOwnMessageThroughSuccesses) {
  pn_runner_reset(nullptr);
  std::thread([] {
    EXPECT_STREQ(pn_last_error(), "");
    EXPECT_THAT(pn_cancellation_cancel(nullptr), is_null("cancellation"));
  }).join();
  EXPECT_EQ(c_api::status_of([] {}), PN_OK);
  EXPECT_STREQ(pn_last_error(), "'runner' must not be NULL");
}

TEST(CErrors, ALongMessageKeepsItsEndsAndWholeCharacters) {
  std::string euros;
  for (int i = 0; i < 3000; ++i) euros += "€";
  for (const std::string pad : {"", "-", "--"}) {
    std::string text = pad;
    text.append("file").append(euros).append("cause").append(pad);
    c_api::status_of([&] { throw Error(ErrorCode::invalid_model, text); });
    EXPECT_THAT(pn_last_error(), testing::MatchesRegex("-*file(€)+ \\.\\.\\. (€)+cause-*"));
  }
}

TEST(CTypes, ByteSize) {
  std::size_t size = 0;
  const auto measure = [&](pn_dtype dtype, pn_shape shape) {
    return pn_byte_size(dtype, &shape, &size);
  };
  const std::size_t element_sizes[] = {4, 2, 1, 1, 2, 4, 8, 1};
  for (pn_dtype dtype = PN_FLOAT32; dtype <= PN_BOOL; ++dtype) {
    EXPECT_EQ(measure(dtype, {2, {3, 5, -7}}), PN_OK);
    EXPECT_EQ(size, 15 * element_sizes[dtype - 1]);
  }
  EXPECT_THAT(measure(0, {}), is_invalid("expected a pn_dtype, but got 0"));
  EXPECT_THAT(measure(PN_INT8, {9, {}}), is_invalid("a rank of at most 8, but got 9"));
  EXPECT_THAT(measure(PN_INT8, {2, {-2, -2}}), is_invalid("[-2, -2] has an unknown or negative"));
  EXPECT_THAT(measure(PN_INT64, {1, {INT64_MAX}}), is_failure(PN_LIMIT_EXCEEDED, "overflows"));
  EXPECT_THAT(measure(PN_INT8, {2, {INT64_MAX, 4}}), is_failure(PN_LIMIT_EXCEEDED, "overflows"));
}

TEST_F(CModel, RefusesEveryNullPointer) {
  const pn_shape shapes[2] = {};
  const char* name = nullptr;
  EXPECT_THAT(pn_byte_size(PN_INT8, nullptr, &number), is_null("shape"));
  EXPECT_THAT(pn_byte_size(PN_INT8, shapes, nullptr), is_null("size"));
  EXPECT_THAT(pn_model_load(nullptr, nullptr, &made), is_null("path"));
  EXPECT_THAT(pn_model_load("a", nullptr, nullptr), is_null("model"));
  EXPECT_THAT(pn_model_from_bytes(nullptr, 1, nullptr, &made), is_null("data"));
  EXPECT_THAT(pn_model_from_bytes("a", 1, nullptr, nullptr), is_null("model"));
  EXPECT_THAT(pn_model_save(nullptr, "a"), is_null("model"));
  EXPECT_THAT(pn_model_save(model, nullptr), is_null("path"));
  EXPECT_THAT(pn_model_to_bytes(nullptr, nullptr, 0, &number), is_null("model"));
  EXPECT_THAT(pn_model_to_bytes(model, nullptr, 1, &number), is_null("buffer"));
  EXPECT_THAT(pn_model_to_bytes(model, nullptr, 0, nullptr), is_null("size"));
  for (const auto count : {pn_model_input_count, pn_model_output_count, pn_model_signature_count}) {
    EXPECT_THAT(count(nullptr, &number), is_null("model"));
    EXPECT_THAT(count(model, nullptr), is_null("count"));
  }
  for (const auto describe : {pn_model_input_info, pn_model_output_info}) {
    EXPECT_THAT(describe(nullptr, 0, &info), is_null("model"));
    EXPECT_THAT(describe(model, 0, nullptr), is_null("info"));
  }
  for (const auto& [find, known] :
       {std::pair(&pn_model_input_index, "x"), std::pair(&pn_model_output_index, "y")}) {
    EXPECT_THAT(find(nullptr, known, &number), is_null("model"));
    EXPECT_THAT(find(model, nullptr, &number), is_null("name"));
    EXPECT_THAT(find(model, known, nullptr), is_null("index"));
  }
  EXPECT_THAT(pn_model_signature_name(nullptr, 0, &name), is_null("model"));
  EXPECT_THAT(pn_model_signature_name(model, 0, nullptr), is_null("name"));
  EXPECT_THAT(pn_model_signature(nullptr, "serve", &made), is_null("model"));
  EXPECT_THAT(pn_model_signature(model, nullptr, &made), is_null("name"));
  EXPECT_THAT(pn_model_signature(model, "serve", nullptr), is_null("result"));
  EXPECT_THAT(pn_model_with_input_shapes(nullptr, shapes, 2, &made), is_null("model"));
  EXPECT_THAT(pn_model_with_input_shapes(model, nullptr, 2, &made), is_null("shapes"));
  EXPECT_THAT(pn_model_with_input_shapes(model, shapes, 2, nullptr), is_null("result"));
  EXPECT_THAT(pn_compile(nullptr, nullptr, &program), is_null("model"));
  EXPECT_THAT(pn_compile(model, nullptr, nullptr), is_null("program"));
}

TEST(CBackends, RefuseEveryNullPointer) {
  pn_backend_list* list = nullptr;
  pn_backend_info info = PN_BACKEND_INFO_INIT;
  std::size_t count = 0;
  ASSERT_EQ(pn_backend_list_create(&list), PN_OK);
  EXPECT_THAT(pn_backend_list_create(nullptr), is_null("list"));
  EXPECT_THAT(pn_backend_list_count(nullptr, &count), is_null("list"));
  EXPECT_THAT(pn_backend_list_count(list, nullptr), is_null("count"));
  EXPECT_THAT(pn_backend_list_info(nullptr, 0, &info), is_null("list"));
  EXPECT_THAT(pn_backend_list_info(list, 0, nullptr), is_null("info"));
  pn_backend_list_release(list);
}

TEST_F(CModel, AFailedLoadLeavesNull) {
  pn_model stale = handle;
  pn_model* result = &stale;
  EXPECT_THAT(pn_model_load("absent.tflite", nullptr, &result),
              is_failure(PN_UNREADABLE_FILE, "absent.tflite: cannot read"));
  EXPECT_EQ(result, nullptr);
  EXPECT_EQ(pn_model_from_bytes("this is no model", 16, nullptr, &made), PN_INVALID_MODEL);
  EXPECT_EQ(pn_model_from_bytes("a", SIZE_MAX, nullptr, &made), PN_INVALID_ARGUMENT);
  EXPECT_EQ(pn_model_from_bytes(nullptr, 0, nullptr, &made), PN_INVALID_MODEL);
}

TEST_F(CModel, DescribesLabelsAndNormalization) {
  ASSERT_EQ(pn_model_input_info(model, 0, &info), PN_OK);
  EXPECT_THAT(std::span(info.mean, info.mean_count), testing::ElementsAre(1, 2, 3));
  EXPECT_THAT(std::span(info.deviation, info.deviation_count), testing::ElementsAre(4));
  EXPECT_EQ(info.label_count, 0U);

  ASSERT_EQ(pn_model_output_info(model, 0, &info), PN_OK);
  EXPECT_THAT(std::vector<std::string>(info.labels, info.labels + info.label_count),
              testing::ElementsAre("a", "b", "c"));
  EXPECT_EQ(info.mean_count, 0U);
}

TEST_F(CModel, DescribesUnknownDimensionsAndQuantization) {
  ASSERT_EQ(pn_model_input_info(model, 1, &info), PN_OK);
  EXPECT_EQ(info.quantization, PN_QUANTIZATION_PER_AXIS);
  EXPECT_EQ(info.quantization_axis, 1U);
  EXPECT_THAT(std::span(info.scales, info.scale_count), testing::ElementsAre(0.5F, 2));

  ASSERT_EQ(pn_model_input_info(model, 0, &info), PN_OK);
  EXPECT_EQ(info.quantization, PN_QUANTIZATION_NONE);
  EXPECT_EQ(info.scale_count, 0U);
  EXPECT_EQ(shape_of(info.shape), (Shape{kUnknown, 3}));
  EXPECT_EQ(shape_of(info.default_shape), (Shape{1, 3}));
  EXPECT_EQ(info.byte_size, 12U);

  ASSERT_EQ(pn_model_output_info(model, 0, &info), PN_OK);
  EXPECT_EQ(shape_of(info.default_shape), (Shape{kUnknown, 3}));
  EXPECT_EQ(info.byte_size, 0U);
}

TEST_F(CModel, ChecksIndicesAndNames) {
  const char* name = nullptr;
  EXPECT_THAT(pn_model_input_info(model, 2, &info), is_invalid("2 is out of range for 2 inputs"));
  EXPECT_THAT(pn_model_output_info(model, 3, &info), is_invalid("3 is out of range for 3 outputs"));
  EXPECT_THAT(pn_model_signature_name(model, 1, &name), is_invalid("range for 1 signature"));
  EXPECT_THAT(pn_model_input_index(model, "y", &number),
              is_invalid("no input 'y'; it has: 'x', 'levels'"));
  EXPECT_THAT(pn_model_output_index(model, "twin", &number),
              is_invalid("2 outputs are named 'twin'"));
  EXPECT_THAT(pn_model_signature(model, "train", &made), is_invalid("'train'; it has: serve"));
  EXPECT_EQ(pn_model_input_index(model, "levels", &number), PN_OK);
  EXPECT_EQ(number, 1U);
}

TEST_F(CModel, EntersASignature) {
  const char* name = nullptr;
  ASSERT_EQ(pn_model_signature_count(model, &number), PN_OK);
  ASSERT_EQ(number, 1U);
  ASSERT_EQ(pn_model_signature_name(model, 0, &name), PN_OK);
  EXPECT_STREQ(name, "serve");
  ASSERT_EQ(pn_model_signature(model, name, &made), PN_OK);
  ASSERT_EQ(pn_model_input_info(made, 0, &info), PN_OK);
  EXPECT_STREQ(info.name, "question");
}

TEST_F(CModel, ChecksOtherInputShapes) {
  const pn_shape shapes[] = {{9, {}}, {2, {4, 2}}};
  EXPECT_THAT(pn_model_with_input_shapes(model, shapes, 1, &made),
              is_invalid("expected 2 input shapes, but got 1"));
  EXPECT_THAT(pn_model_with_input_shapes(model, shapes, 2, &made),
              is_invalid("input 'x': expected float32[?, 3], but got a shape of rank 9"));
}

TEST_F(CModel, FillsAnInfoOfAnyAge) {
  info.struct_size = offsetof(pn_tensor_info, byte_size);
  info.byte_size = 77;
  ASSERT_EQ(pn_model_input_info(model, 0, &info), PN_OK);
  EXPECT_STREQ(info.name, "x");
  EXPECT_EQ(info.struct_size, offsetof(pn_tensor_info, byte_size));
  EXPECT_EQ(info.byte_size, 77U);

  Newer<pn_tensor_info> newer;
  newer.added = 77;
  ASSERT_EQ(pn_model_input_info(model, 0, &newer.known), PN_OK);
  EXPECT_EQ(newer.known.byte_size, 12U);
  EXPECT_EQ(newer.added, 0U);

  info.struct_size = 0;
  EXPECT_THAT(pn_model_input_info(model, 0, &info), is_invalid("'info->struct_size' must be"));
}

TEST_F(CModel, ReadsOptionsOfAnyAge) {
  EXPECT_EQ(compile_with({.struct_size = offsetof(pn_compile_options, threads), .threads = 999}),
            PN_OK);
  Newer<pn_compile_options> newer;
  EXPECT_EQ(compile_with(newer.known), PN_OK);
  newer.known.threads = 999;
  EXPECT_THAT(compile_with(newer.known), is_failure(PN_LIMIT_EXCEEDED, "999 threads"));
  newer.added = std::uint64_t{1} << 63;
  EXPECT_THAT(compile_with(newer.known), is_failure(PN_UNSUPPORTED, "an option is set that"));
  for (const std::size_t size : {std::size_t{0}, sizeof(size_t) + 1, std::size_t{1} << 20}) {
    EXPECT_THAT(compile_with({.struct_size = size}), is_invalid("'options->struct_size' must be"));
  }

  Newer<pn_load_options> load;
  load.added = 1;
  EXPECT_EQ(pn_model_load("absent.tflite", &load.known, &made), PN_UNSUPPORTED);
  EXPECT_EQ(pn_model_from_bytes("a", 1, &load.known, &made), PN_UNSUPPORTED);
}

TEST_F(CModel, TakesLimitsOfWhichZeroIsTheDefault) {
  const std::vector<std::byte> bytes = diamond({2, 2}).to_bytes();
  const auto load = [&](pn_load_options options) {
    options.struct_size = sizeof options;
    pn_model_release(made);
    return pn_model_from_bytes(bytes.data(), bytes.size(), &options, &made);
  };
  EXPECT_EQ(load({}), PN_OK);
  EXPECT_THAT(load({.max_memory = 9}), is_failure(PN_LIMIT_EXCEEDED, "memory limit of 9 bytes"));
  EXPECT_THAT(load({.max_rank = 1}), is_failure(PN_LIMIT_EXCEEDED, "limit of 1 dimensions"));
  EXPECT_THAT(load({.max_nodes = 2}), is_failure(PN_LIMIT_EXCEEDED, "limit of 2 nodes"));
  EXPECT_THAT(load({.max_nesting = 33}), is_invalid("nesting is 33"));

  ASSERT_EQ(load({.max_loop_iterations = 1, .max_folding_work = 2, .max_node_work = 3}), PN_OK);
  EXPECT_EQ(Model::Impl::of(made->model).allowance->limits(),
            (Limits{.folding_work = 2, .node_work = 3, .loop_iterations = 1}));
}

TEST_F(CModel, ChecksTheListOfBackends) {
  const char* const names[] = {"abacus", nullptr};
  pn_compile_options options = PN_COMPILE_OPTIONS_INIT;
  options.backend_count = 2;
  EXPECT_THAT(compile_with(options), is_null("options->backends"));
  options.backends = names;
  EXPECT_THAT(compile_with(options), is_null("options->backends[1]"));
  options.backend_count = 1;
  EXPECT_THAT(compile_with(options),
              is_invalid("unknown backend 'abacus'; the known ones are cpu"));
}

TEST_F(CModel, PassesOnEachCompileOption) {
  Net net;
  const Handle x = net.input("x", {DataType::int64, {2}});
  net.named("unused", "Cast", {x}, {{"to", "bool"}});
  const pn_model integers(net.finish({net.negate(x)}));
  model = &integers;
  pn_compile_options options = PN_COMPILE_OPTIONS_INIT;
  ASSERT_EQ(compile_with(options), PN_OK);
  ASSERT_EQ(program->program.placement().size(), 1U);
  EXPECT_EQ(program->program.placement()[0].refusals.at(0).backend, "cpu");

  options.skip_optimization = 2;
  ASSERT_EQ(compile_with(options), PN_OK);
  EXPECT_EQ(program->program.placement().size(), 2U);

  options.strict = 1;
  EXPECT_EQ(compile_with(options), PN_UNSUPPORTED);
  const char* const reference = "reference";
  options.backends = &reference;
  options.backend_count = 1;
  ASSERT_EQ(compile_with(options), PN_OK);
  EXPECT_THAT(program->program.placement()[0].refusals, testing::IsEmpty());
}

}  // namespace
}  // namespace pinnace::test
