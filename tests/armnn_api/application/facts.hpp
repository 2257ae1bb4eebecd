#pragma once

// What the API answers, other than tensors. Each line is a name, a tab and a text.

#include <algorithm>
#include <armnn/BackendHelper.hpp>
#include <armnn/LayerSupport.hpp>
#include <armnn/backends/ITensorHandle.hpp>
#include <armnn/utility/StringUtils.hpp>
#include <armnnDeserializer/IDeserializer.hpp>
#include <armnnTfLiteParser/ITfLiteParser.hpp>
#include <armnnUtils/DataLayoutIndexed.hpp>
#include <armnnUtils/FloatingPointConverter.hpp>
#include <armnnUtils/Permute.hpp>
#include <armnnUtils/TensorUtils.hpp>
#include <armnnUtils/Transpose.hpp>
#include <functional>
#include <map>
#include <numeric>
#include <sstream>
#include <typeinfo>

#include "trial.hpp"

template <typename T>
void say(const std::string& name, const T& answer) {
  std::cout << name << '\t' << answer << '\n';
}

template <typename T>
void say(const std::string& name, const std::vector<T>& answers) {
  std::cout << name << '\t';
  for (const T& answer : answers) std::cout << answer << '|';
  std::cout << '\n';
}

inline void say_thrown(const std::string& name, const std::function<void()>& work) {
  try {
    work();
    say(name, "nothing");
  } catch (const Exception& error) {
    say(name, typeid(error).name());
  }
}

inline INetworkPtr relu(const TensorInfo& input, const TensorInfo& output) {
  Draft net;
  net.leave(net.enter(net->AddActivationLayer(ActivationFunction::ReLu), {input}), {output});
  return std::move(net.network);
}

inline void tell_of_errors(Engine& engine) {
  const TensorInfo x = floats({2, 3}), unknown = floats(TensorShape(Dimensionality::NotSpecified));
  say_thrown("wrong shape", [&] { Session(engine, *relu(x, floats({3, 2}))); });
  say_thrown("expanded shape", [&] { Session(engine, *relu(x, floats({1, 2, 3}))); });
  say_thrown("unspecified shape", [&] { Session(engine, *relu(x, unknown)); });
  say_thrown("unconnected slot", [&] {
    Draft net;
    net.leave(net.enter(net->AddAdditionLayer(), {x}), {x});
    Session(engine, *net.network);
  });
  say_thrown("unknown backend", [&] {
    Engine other;
    other.backends = {"Nowhere"};
    Session(other, *relu(x, x));
  });
  say_thrown("missing file", [] {
    armnnTfLiteParser::ITfLiteParser::Create()->CreateNetworkFromBinaryFile("/no/such.tflite");
  });
  const std::vector<std::uint8_t> noise(64, 0xfe);
  say_thrown("no tflite file",
             [&] { armnnTfLiteParser::ITfLiteParser::Create()->CreateNetworkFromBinary(noise); });
  say_thrown("no armnn file",
             [&] { armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(noise); });
  say_thrown("rank of 6", [] { TensorShape({1, 1, 1, 1, 1, 1}); });
  say_thrown("no permutation", [] { PermutationVector({0, 0}); });
  say_thrown("empty optional", [] { Optional<int>().value(); });

  Session session(engine, *relu(x, x));
  say_thrown("unknown binding", [&] { engine.runtime->GetInputTensorInfo(session.id, 99); });
  say_thrown("no inputs", [&] { engine.runtime->EnqueueWorkload(session.id, {}, {}); });
  say("unloading twice", engine.runtime->UnloadNetwork(session.id + 1));
  say("profiler of none", engine.runtime->GetProfiler(session.id + 1) == nullptr);
}

inline void tell_of_inference(Engine& engine) {
  Draft net;
  net.network =
      INetwork::Create({BackendOptions("ShapeInferenceMethod", {{"InferAndValidate", true}})});
  IConnectableLayer* pad = net->AddPadLayer({{{0, 1}, {2, 0}, {1, 1}}});
  net.leave(net.enter(pad, {floats({2, 3, 4})}),
            {floats(TensorShape(Dimensionality::NotSpecified))});
  const INetworkPtr other = INetwork::Create();
  say("inferred by the layer",
      other->AddPermuteLayer(PermutationVector({1, 2, 0}))->InferOutputShapes({{5, 6, 7}}));
  Session(engine, *net.network).run().print("inferred by the network");
}

inline void tell_of_debugging(Engine& engine) {
  Draft net;
  const TensorInfo x = floats({2, 3});
  IConnectableLayer* floor = net.enter(net->AddFloorLayer("same"), {x});
  net.leave(net.chain(floor, x, net->AddActivationLayer(ActivationFunction::Square, "same")), {x});
  Session session(engine, *net.network, OptimizerOptions(false, true));
  std::vector<float> ranges;
  engine.runtime->RegisterDebugCallback(
      session.id, [&](LayerGuid, unsigned slot, ITensorHandle* tensor) {
        const std::pair<float, float> range = armnnUtils::FindMinMax(tensor);
        ranges.insert(ranges.end(), {static_cast<float>(slot), range.first, range.second});
      });
  session.run();
  say("debugged ranges", ranges);
}

inline void tell_of_profiling(Engine& engine) {
  Session session(engine, *relu(floats({2, 3}), floats({2, 3})));
  const std::shared_ptr<IProfiler> profiler = engine.runtime->GetProfiler(session.id);
  say("profiling at first", profiler->IsProfilingEnabled());
  profiler->EnableProfiling(true);
  session.run().run();
  std::ostringstream json;
  profiler->Print(json);
  profiler->EnableProfiling(false);
  say("profile", stringUtils::StringConcat(stringUtils::StringTokenizer(json.str(), "\t")));
}

inline void tell_of_support(const BackendId& backend) {
  const TensorInfo x = floats({2, 3}), whole({2, 3}, DataType::Signed32);
  const std::shared_ptr<ILayerSupport> support = GetILayerSupportByBackendId(backend);
  std::string reason;
  say("supports addition", support->IsAdditionSupported(x, x, x, reason));
  say("supports a mixed addition", support->IsAdditionSupported(x, whole, x, reason));
  say("gives a reason", !reason.empty());
  say("supports a switch", support->IsSwitchSupported(x, x, x, x, reason));
  say("supports a product",
      support->IsFullyConnectedSupported(x, floats({2, 4}), floats({3, 4}), floats({4}),
                                         FullyConnectedDescriptor(), reason));
  DepthwiseConvolution2dDescriptor depthwise;
  depthwise.m_StrideX = depthwise.m_StrideY = 1;
  say("supports old depthwise weights", support->IsDepthwiseConvolutionSupported(
                                            floats({1, 3, 4, 4}), floats({1, 6, 3, 3}), depthwise,
                                            floats({2, 3, 2, 2}), EmptyOptional(), reason));
  say("has floor", IsFloorSupported(backend, x, x));
  say("has floor nowhere", IsFloorSupported("Nowhere", x, x));
}

inline void tell_of_slices() {
  const TensorShape shape({2, 3});
  std::vector<int> bounds;
  for (const int index : {-5, -3, -1, 0, 2, 3, 5}) {
    for (int flags = 0; flags < 16; ++flags) {
      StridedSliceDescriptor slice({0, index}, {0, -index}, {1, flags & 8 ? -1 : 1});
      slice.m_BeginMask = (flags & 1) * 2;
      slice.m_EndMask = flags & 2;
      slice.m_ShrinkAxisMask = (flags & 4) / 2;
      bounds.push_back(slice.GetStartForAxis(shape, 1));
      bounds.push_back(slice.GetStopForAxis(shape, 1, bounds.back()));
    }
  }
  say("bounds of slices", bounds);
}

inline void tell_of_utilities() {
  using namespace armnnUtils;
  const TensorShape shape({2, 3, 4});
  const PermutationVector axes({1, 2, 0});
  std::vector<int> counted(24), moved(24);
  std::iota(counted.begin(), counted.end(), 0);
  Permute(Permuted(shape, axes), axes, counted.data(), moved.data(), sizeof(int));
  say("permuted", moved);
  Transpose(shape, axes, counted.data(), moved.data(), sizeof(int));
  say("transposed", moved);
  say("shapes", std::vector<TensorShape>{Permuted(shape, axes), TransposeTensorShape(shape, axes),
                                         ExpandDims(shape, -1),
                                         GetTensorShape(1, 2, 3, 4, DataLayout::NHWC)});
  const DataLayoutIndexed last(DataLayout::NHWC), first(DataLayout::NCHW);
  say("indices",
      std::vector<unsigned>{last.GetChannelsIndex(), last.GetHeightIndex(), first.GetWidthIndex(),
                            last.GetIndex({2, 3, 4, 5}, 1, 2, 1, 3),
                            first.GetIndex({2, 3, 4, 5}, 1, 2, 1, 3),
                            GetNumElementsBetween(shape, 1, 3), GetUnsignedAxis(4, -1)});
  say("quantized", std::vector<int>{Quantize<std::uint8_t>(1.3F, 0.5F, 10),
                                    Quantize<std::int8_t>(-900, 0.5F, 10)});
  say("tokens", stringUtils::StringTokenizer("a,,b;\nc,", ",;"));
  say("all tokens", stringUtils::StringTokenizer("a,,b;\nc,", ",;", false));
  say("trimmed", stringUtils::StringTrimCopy("  a b\n"));

  const std::vector<float> wide = {0, -1.5F, 0.1F, 3e-8F, 1e-5F, 2047.6F, 65504, 1e6F};
  std::vector<std::uint16_t> narrow(wide.size());
  std::vector<float> back(wide.size());
  FloatingPointConverter::ConvertFloat32To16(wide.data(), wide.size(), narrow.data());
  FloatingPointConverter::ConvertFloat16To32(narrow.data(), wide.size(), back.data());
  say("float16", narrow);
  say("from float16", back);
  FloatingPointConverter::ConvertFloat32ToBFloat16(wide.data(), wide.size(), narrow.data());
  FloatingPointConverter::ConvertBFloat16ToFloat32(narrow.data(), wide.size(), back.data());
  say("from bfloat16", back);
}
