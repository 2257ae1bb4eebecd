#include "runtime/run_scope.hpp"

#include "runtime/step_log.hpp"
#include "runtime/step_times.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace {

void RunScope::run(const std::shared_ptr<const GraphPlan>& plan, std::size_t threads,
                   const Buffers& buffers) const {
  Team team(threads);
  RunContext context{.team = team, .variables = variables, .memory = &memory};
  if (options.cancellation || options.deadline || options.should_stop) context.limits = &options;
  const bool is_traced = tracing::is_on();
  if (times == nullptr && !is_traced) return plan->run(buffers, context);

  RunLog log(times != nullptr ? times->of(plan, threads) : std::span<StepTotal>(),
             is_traced ? plan->labels() : nullptr);
  context.timer = {log, plan->step_count()};
  plan->run(buffers, context);
}

}  // namespace pinnace
