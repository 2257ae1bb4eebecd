// What a backend may do in OptimizeSubgraphView.
#include "spy.hpp"

namespace armnn::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> types_in(const SubgraphView& view) {
  std::vector<std::string> types;
  for (const IConnectableLayer* layer : view)
    types.emplace_back(GetLayerTypeAsCString(layer->GetType()));
  return types;
}

OptimizationViews untouched(const SubgraphView& view) {
  OptimizationViews views;
  views.AddUntouchedSubgraph(SubgraphView(view));
  return views;
}

/// It starts with relu(a + b).
class Subgraph : public Spy {
 protected:
  Subgraph() {
    accepted.insert(LayerType::Activation);
    IConnectableLayer* a = input({2});
    output(relu(sum(a, input({2}))));
  }

  Floats answer() { return run({{1, 2}, {-5, 5}}); }
};

TEST_F(Subgraph, AWorkingCopyIsEditedAndPutInItsPlace) {
  optimize = [](const SubgraphView& original) {
    OptimizationViews views;
    SubgraphView copy = original.GetWorkingCopy();
    EXPECT_EQ(copy.GetOriginalInputSlots(), original.GetIInputSlots());
    EXPECT_EQ(copy.GetIInputSlot(0)->GetConnection(), nullptr);
    SubgraphView pattern(*copy.begin());
    copy.SubstituteSubgraph(pattern, views.GetINetwork()->AddMaximumLayer("stand-in"));
    EXPECT_THAT(types_in(copy), ElementsAre("Maximum", "Activation"));
    EXPECT_THAT(types_in(original), ElementsAre("Addition", "Activation"));
    views.AddSubstitution({original, copy});
    return views;
  };
  load();
  EXPECT_THAT(answer(), ElementsAre(0, 7));
  EXPECT_THAT(log, testing::IsSupersetOf({"Execute stand-in", "Execute relu"}));
  EXPECT_THAT(log, Not(Contains("Create Addition")));
}

TEST_F(Subgraph, NeighboursAreSubstitutedOneByOne) {
  int blobs = 0;
  optimize = [&](const SubgraphView& original) {
    OptimizationViews views;
    for (IConnectableLayer* layer : original) {
      ++blobs;
      CompiledBlobPtr blob(new LayerType(layer->GetType()), [&](const void* type) {
        delete static_cast<const LayerType*>(type);
        --blobs;
      });
      views.AddSubstitution({layer, views.GetINetwork()->AddPrecompiledLayer(
                                        {layer->GetNumInputSlots(), 1}, std::move(blob), {})});
    }
    return views;
  };
  make_work = [](LayerType, const QueueDescriptor& tensors, const WorkloadInfo& info) {
    void* blob = dynamic_cast<const PreCompiledQueueDescriptor&>(tensors).m_PreCompiledObject;
    return sum_or_clamp(*static_cast<LayerType*>(blob), tensors, info);
  };
  load();
  EXPECT_THAT(answer(), ElementsAre(0, 7));
  EXPECT_EQ(blobs, 2);
  runtime->UnloadNetwork(id);
  EXPECT_EQ(blobs, 0);
}

TEST_F(Subgraph, AFailedLayerMovesOnAndTheRestIsOfferedAgain) {
  std::vector<std::vector<std::string>> offered;
  optimize = [&](const SubgraphView& original) {
    offered.push_back(types_in(original));
    OptimizationViews views;
    for (IConnectableLayer* layer : original) {
      layer->GetName() == std::string("sum") ? views.AddFailedSubgraph(layer)
                                             : views.AddUntouchedSubgraph(layer);
    }
    return views;
  };
  load({"Spy", Compute::CpuRef});
  EXPECT_THAT(answer(), ElementsAre(0, 7));
  EXPECT_THAT(offered,
              ElementsAre(ElementsAre("Addition", "Activation"), ElementsAre("Activation")));
}

TEST_F(Subgraph, ALayerThatIsBypassedHasNoWorkload) {
  optimize = [](const SubgraphView& original) {
    IConnectableLayer* first = original.GetIConnectableLayers().front();
    IConnectableLayer* last = original.GetIConnectableLayers().back();
    IInputSlot& reader = *last->GetOutputSlot(0).GetConnection(0);
    last->GetOutputSlot(0).Disconnect(reader);
    first->GetOutputSlot(0).Connect(reader);
    OptimizationViews views = untouched(first);
    views.AddDeletedSubgraph(last);
    return views;
  };
  load();
  EXPECT_THAT(answer(), ElementsAre(-4, 7));
  EXPECT_THAT(log, Not(Contains("Create Activation")));
}

TEST_F(Subgraph, ViewsThatDoNotAddUpAreAFailureToCompile) {
  const auto omitting = [](const SubgraphView& view) { return untouched(*view.begin()); };
  const auto repeating = [](const SubgraphView& view) {
    OptimizationViews views = untouched(view);
    views.AddFailedSubgraph(*view.begin());
    return views;
  };
  const auto with_too_few_slots = [](const SubgraphView& view) {
    OptimizationViews views;
    views.AddSubstitution({view, views.GetINetwork()->AddFloorLayer()});
    return views;
  };
  for (const auto mistaken : {+omitting, +repeating, +with_too_few_slots}) {
    optimize = mistaken;
    messages.clear();
    load({"Spy", Compute::CpuRef});
    EXPECT_THAT(answer(), ElementsAre(0, 7));
    EXPECT_THAT(messages, Contains(HasSubstr("OptimizationViews must list each layer once")));
  }
}

TEST_F(Spy, ConstantsAreInASubgraphOnlyIfItAcceptsThem) {
  std::vector<std::string> offered;
  optimize = [&](const SubgraphView& view) {
    offered = types_in(view);
    offered.push_back(std::to_string(view.GetNumInputSlots()));
    return untouched(view);
  };
  output(sum(input({1}), constant({1}, {10})));
  load();
  EXPECT_THAT(offered, ElementsAre("Addition", "2"));
  accepted.insert(LayerType::Constant);
  load();
  EXPECT_THAT(offered, ElementsAre("Constant", "Addition", "1"));
  EXPECT_THAT(run({{1}}), ElementsAre(11));
}

TEST_F(Spy, ASubgraphEndsAtAReshapeThatItRefuses) {
  std::vector<std::size_t> sizes;
  optimize = [&](const SubgraphView& view) {
    sizes.push_back(view.GetIConnectableLayers().size());
    return untouched(view);
  };
  IConnectableLayer* row = input({2});
  IConnectableLayer* twice = sum(row, row, "first");
  output(sum(input({1, 2}), twice, "second"));  // Layers need operands of one rank.
  load();
  EXPECT_THAT(run({{1, 2}, {10, 20}}), ElementsAre(12, 24));
  EXPECT_THAT(sizes, ElementsAre(1, 1));
}

TEST_F(Spy, AViewSortsItsLayersAndChecksItsSlots) {
  IConnectableLayer* x = input({1});
  IConnectableLayer* y = relu(x);
  EXPECT_THAT(types_in(SubgraphView({y, x}, {}, {})), ElementsAre("Input", "Activation"));
  EXPECT_THROW(SubgraphView({y, y}, {}, {}), InvalidArgumentException);
  EXPECT_THROW(SubgraphView({x}, {&y->GetInputSlot(0)}, {}), InvalidArgumentException);
  EXPECT_THROW(SubgraphView(y).GetOriginalInputSlots(), NullPointerException);
}

}  // namespace
}  // namespace armnn::test
