// The debug callback, debug output and profiles.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "rig.hpp"

namespace armnn::test {
namespace {

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

class Watching : public testing::Test, public Rig {
 protected:
  Watching() { EXPECT_NE(::mkdtemp(folder.data()), nullptr); }
  ~Watching() override { std::filesystem::remove_all(folder); }

  std::string profile() {
    std::ostringstream json;
    runtime->GetProfiler(id)->Print(json);
    return json.str();
  }

  std::string folder = testing::TempDir() + "pinnace_watching_XXXXXX";
};

TEST_F(Watching, TheCallbackSeesEachLayerByItsGuid) {
  add_squared_sum();
  options.SetDebugEnabled(true);
  load();
  std::map<std::uint64_t, Floats> seen;
  runtime->RegisterDebugCallback(id, [&](LayerGuid guid, unsigned /*slot*/, ITensorHandle* tensor) {
    seen[guid].resize(tensor->GetShape().GetNumElements());
    tensor->CopyOutTo(seen[guid].data());
  });
  run({{1, 2, 3}, {1, 1, 1}});
  EXPECT_EQ(seen.size(), 4);
  EXPECT_THAT(seen[sum->GetGuid()], ElementsAre(2, 3, 4));
  EXPECT_THAT(seen[square->GetGuid()], ElementsAre(4, 9, 16));
}

TEST_F(Watching, ACallbackWithoutDebugGetsANotice) {
  add_squared_sum();
  load();
  runtime->RegisterDebugCallback(id, [](LayerGuid, unsigned, ITensorHandle*) {});
  EXPECT_THAT(log.take(), HasSubstr("without Debug"));
}

TEST_F(Watching, WithNoCallbackTensorsArePrintedOrWritten) {
  output(make(network->AddFloorLayer("../\"floor"), {input(floats({2, 1}))}, floats({2, 1})));
  const char* line =
      R"("layerName":"../\"floor","outputSlot":0,"shape":[2,1],"min":-1.0,"max":2.0,"data":[[2.0],[-1.0]]})";
  options.SetDebugEnabled(true);
  testing::internal::CaptureStdout();
  run({{2.5F, -0.5F}});
  EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr(line));

  options.SetDebugToFileEnabled(true);
  load();
  const std::string usual = std::filesystem::temp_directory_path();
  ::setenv("TMPDIR", folder.c_str(), 1);
  run({{2.5F, -0.5F}});
  ::setenv("TMPDIR", usual.c_str(), 1);
  std::vector<std::string> files;
  for (const auto& file :
       std::filesystem::directory_iterator(folder + "/ArmNNIntermediateLayerOutputs"))
    files.push_back(contents_of(file));
  EXPECT_THAT(files, testing::UnorderedElementsAre(HasSubstr(line), HasSubstr("[[2.5],[-0.5]]")));
}

TEST_F(Watching, TheProfilerTimesOnlyWhileItIsEnabled) {
  add_squared_sum();
  backends = {"CpuRef"};
  const std::vector<Floats> values = {{1, 2, 3}, {1, 1, 1}};
  run(values);
  EXPECT_THAT(profile(), Not(HasSubstr("inference_measurements")));
  runtime->GetProfiler(id)->EnableProfiling(true);
  run(values);
  EXPECT_THAT(run(values), ElementsAre(4, 9, 16));
  EXPECT_THAT(profile(), HasSubstr("sum_CpuRefBinaryWorkload_Execute_#3"));

  const std::shared_ptr<IProfiler> profiler = runtime->GetProfiler(id);
  runtime.reset();
  std::ostringstream table;
  profiler->AnalyzeEventsAndWriteResults(table);
  EXPECT_THAT(table.str(), HasSubstr(" 2  sum_CpuRefBinaryWorkload_Execute\n"));
}

TEST_F(Watching, AProfileHasDetailsOnRequest) {
  add_squared_sum();
  options.SetProfilingEnabled(true);
  load({MemorySource::Undefined, MemorySource::Undefined, true,
        ProfilingDetailsMethod::DetailsOnly});
  EXPECT_THAT(profile(), HasSubstr(R"("Backend": "CpuAcc")"));
  EXPECT_THAT(profile(), Not(HasSubstr("optimize_measurements")));
  runtime->GetProfiler(id)->EnableNetworkDetailsToStdOut(ProfilingDetailsMethod::DetailsWithEvents);
  EXPECT_THAT(profile(), HasSubstr("optimize_measurements"));
}

TEST_F(Watching, ExternalProfilingWritesATrace) {
  IRuntime::CreationOptions creation;
  creation.m_ProfilingOptions.m_EnableProfiling = true;
  runtime = IRuntime::Create(creation);
  EXPECT_THAT(log.take(), HasSubstr("no effect without an OutgoingCaptureFile"));
  creation.m_ProfilingOptions.m_OutgoingCaptureFile = folder + "/absent/trace.json";
  EXPECT_REFUSED(IRuntime::Create(creation), BackendProfilingException, "trace.json");

  creation.m_ProfilingOptions.m_OutgoingCaptureFile = folder + "/trace.json";
  runtime = IRuntime::Create(creation);
  add_squared_sum();
  run({{1, 2, 3}, {1, 1, 1}});
  runtime.reset();
  EXPECT_THAT(contents_of(folder + "/trace.json"),
              testing::AllOf(HasSubstr("square"), HasSubstr(R"("ph":"C")")));
}

}  // namespace
}  // namespace armnn::test
