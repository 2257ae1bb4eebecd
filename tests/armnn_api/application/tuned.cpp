// Runs a product on GpuAcc with the tuned parameters in the file "tuning", which it makes if there
// is none. Debian's Arm NN for x86 has no IGpuAccTunedParameters, so this is built against Pinnace
// alone.

#include <fstream>

#include "trial.hpp"

int main() try {
  using Tuned = IGpuAccTunedParameters;
  const bool is_tuned = std::ifstream("tuning").good();
  IRuntime::CreationOptions options;
  options.m_GpuAccTunedParameters =
      Tuned::Create(is_tuned ? Tuned::Mode::UseTunedParameters : Tuned::Mode::UpdateTunedParameters,
                    Tuned::TuningLevel::Rapid);
  if (is_tuned) options.m_GpuAccTunedParameters->Load("tuning");

  Engine engine{IRuntime::Create(options), {Compute::GpuAcc}};
  Draft net;
  IConnectableLayer* product = net->AddFullyConnectedLayer({}, net.draw(floats({19, 67})));
  net.leave(net.enter(product, {floats({5, 19})}), {floats({5, 67})});
  Session(engine, *net.network).run();
  if (!is_tuned) options.m_GpuAccTunedParameters->Save("tuning");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
