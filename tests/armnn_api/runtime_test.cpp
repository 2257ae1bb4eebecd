#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "rig.hpp"

namespace armnn::test {
namespace {

class SquaredSum : public testing::Test, public Rig {
 protected:
  SquaredSum() { add_squared_sum(); }

  Status enqueue(const InputTensors& sources) {
    return runtime->EnqueueWorkload(id, sources, outputs);
  }

  const TensorInfo info = floats({3});
  Floats a = {1, 2, 3}, b = {1, 1, 1}, y = {0, 0, 0};
  InputTensors inputs = {{1, {info, b}}, {0, {info, a}}};
  OutputTensors outputs = {{0, {info, y.data()}}};
};

TEST_F(SquaredSum, ItNeedsNothingOfItsNetworkOnceOptimized) {
  IOptimizedNetworkPtr optimized = optimize();
  network.reset();
  ASSERT_EQ(runtime->LoadNetwork(id, std::move(optimized)), Status::Success);
  EXPECT_EQ(enqueue(inputs), Status::Success);
  EXPECT_THAT(y, ElementsAre(4, 9, 16));
}

TEST_F(SquaredSum, WrongTensorsThrow) {
  load();
  const auto with = [&](const TensorInfo& other, const void* data) {
    enqueue({inputs[0], {0, {other, data}}});
  };
  EXPECT_REFUSED(with(floats({4}), a.data()), InvalidArgumentException,
                 "input 0 is Float32[3], but its tensor is Float32[4]");
  EXPECT_REFUSED(with({{3}, DataType::Signed32}, a.data()), InvalidArgumentException,
                 "Signed32[3]");
  EXPECT_REFUSED(with(info, nullptr), InvalidArgumentException, "is null");
  EXPECT_REFUSED(enqueue({inputs[0]}), InvalidArgumentException, "no tensor is given for input 0");
  EXPECT_REFUSED(enqueue({inputs[0], {1, {info, a}}}), InvalidArgumentException,
                 "input 1 is given twice");
  EXPECT_REFUSED(enqueue({{7, {info, a}}}), InvalidArgumentException, "no input 7; it has 0, 1");
  EXPECT_THAT(y, ElementsAre(0, 0, 0));
  with(floats({1, 3}), a.data());
  EXPECT_THAT(y, ElementsAre(4, 9, 16));
}

TEST_F(SquaredSum, WhatIsNotLoadedFails) {
  std::string error;
  EXPECT_EQ(runtime->LoadNetwork(id, {nullptr, nullptr}, error), Status::Failure);
  EXPECT_THAT(error, HasSubstr("null"));
  EXPECT_REFUSED(load({MemorySource::Gralloc, MemorySource::Undefined}), RuntimeException,
                 "Malloc or DmaBuf");
  load();
  const auto memory = runtime->CreateWorkingMemHandle(id);
  EXPECT_EQ(runtime->UnloadNetwork(id), Status::Success);
  EXPECT_EQ(enqueue(inputs), Status::Failure);
  EXPECT_THAT(log.take(), HasSubstr("no network with the id 0"));
  EXPECT_EQ(runtime->Execute(*memory, inputs, outputs), Status::Failure);
  EXPECT_REFUSED(runtime->GetInputTensorInfo(id, 0), InvalidArgumentException, "no network");
}

TEST_F(SquaredSum, AnOutputMayBeAnInput) {
  load();
  outputs = {{0, {info, a.data()}}};
  EXPECT_EQ(enqueue(inputs), Status::Success);
  EXPECT_THAT(a, ElementsAre(4, 9, 16));
}

TEST_F(SquaredSum, ImportsLastUntilTheyAreCleared) {
  load();
  EXPECT_REFUSED(runtime->ImportInputs(id, inputs), MemoryImportException, "Malloc or DmaBuf");
  runtime->ImportInputs(id, inputs, MemorySource::Malloc);
  const auto sources = runtime->ImportInputs(id, inputs, MemorySource::Malloc);
  const auto results = runtime->ImportOutputs(id, outputs, MemorySource::Malloc);
  EXPECT_THAT(sources, ElementsAre(1, 0));
  a[0] = 9;
  EXPECT_EQ(runtime->EnqueueWorkload(id, {}, {}, sources, results), Status::Success);
  EXPECT_THAT(y, ElementsAre(100, 9, 16));
  EXPECT_EQ(runtime->EnqueueWorkload(id, inputs, outputs, sources, results), Status::Success);
  runtime->ClearImportedInputs(id, sources);
  EXPECT_REFUSED(runtime->EnqueueWorkload(id, {}, {}, sources, results), InvalidArgumentException,
                 "no imported input has the id 1");
}

TEST_F(SquaredSum, TheTensorOfADmaBufHoldsADescriptor) {
  int file = ::memfd_create("output", 0), closed = -1;
  ASSERT_EQ(::ftruncate(file, info.GetNumBytes()), 0);
  const auto stored = [&] {
    EXPECT_EQ(::pread(file, y.data(), info.GetNumBytes(), 0), info.GetNumBytes());
    return y;
  };
  load({MemorySource::Undefined, MemorySource::DmaBuf});
  outputs = {{0, {info, &file}}};
  EXPECT_EQ(enqueue(inputs), Status::Success);
  EXPECT_THAT(stored(), ElementsAre(4, 9, 16));

  a[0] = 9;
  const auto imported = runtime->ImportOutputs(id, outputs);
  EXPECT_EQ(runtime->EnqueueWorkload(id, inputs, {}, {}, imported), Status::Success);
  EXPECT_THAT(stored(), ElementsAre(100, 9, 16));
  EXPECT_REFUSED(runtime->ImportOutputs(id, {{0, {info, &closed}}}), MemoryExportException,
                 "cannot import");
  ::close(file);
}

TEST_F(SquaredSum, ThreadsRunItAtOnce) {
  load({true, MemorySource::Undefined, MemorySource::Undefined});
  const auto work = [&](float x) {
    const auto memory = runtime->CreateWorkingMemHandle(id);
    Floats mine(3, x), result(3);
    const InputTensors sources = {{0, {info, mine}}, {1, {info, b}}};
    const OutputTensors results = {{0, {info, result.data()}}};
    for (int run = 0; run < 100; ++run) {
      result[0] = 0;
      run % 2 == 0 ? runtime->Execute(*memory, sources, results)
                   : runtime->EnqueueWorkload(id, sources, results);
      ASSERT_THAT(result, testing::Each((x + 1) * (x + 1)));
    }
  };
  const std::jthread first(work, 1), second(work, 2), third(work, 3);
}

TEST(Runtime, ARunThatFailsGivesAStatusAndLogsWhy) {
  Rig rig;
  const TensorInfo index({1}, DataType::Signed32);
  rig.output(Rig::make(rig->AddGatherLayer(GatherDescriptor(), "lookup"),
                       {rig.constant(floats({2}), {5, 6}), rig.input(index)}, floats({1})));
  rig.load();
  float found = 0;
  const auto look_up = [&](int place) {
    return rig.runtime->EnqueueWorkload(rig.id, {{0, {index, &place}}},
                                        {{0, {floats({1}), &found}}});
  };
  EXPECT_EQ(look_up(2), Status::Failure);
  EXPECT_THAT(rig.log.take(), HasSubstr("lookup"));
  EXPECT_EQ(look_up(1), Status::Success);
  EXPECT_EQ(found, 6);
}

TEST(Runtime, ItListsTheBackendsThatWork) {
  const Rig rig(Rig::with_plugins());
  EXPECT_THAT(rig.runtime->GetDeviceSpec().GetSupportedBackends(),
              testing::IsSupersetOf<BackendId>({"CpuRef", "CpuAcc", "sample"}));
}

}  // namespace
}  // namespace armnn::test
