target_sources(pinnace_objects PRIVATE
  async_runner.cpp
  bindings.cpp
  control_flow.cpp
  graph_plan.cpp
  grouping.cpp
  partition.cpp
  placed_graph.cpp
  plan_cache.cpp
  program.cpp
  registry.cpp
  runner.cpp
  variables.cpp
)
