#include "backends/plugin/partition_cache.hpp"

#include <bit>
#include <string_view>

namespace pinnace::plugin_host {
namespace {

/// Hashes all that a plugin is shown, in a form that is the same on every processor.
class KeyWriter {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    (add_one(parts), ...);
  }

  Digest digest() const { return hasher_.digest(); }

 private:
  void add_one(std::integral auto number) {
    const auto wide = static_cast<std::int64_t>(number);
    hasher_.add(std::as_bytes(std::span(&wide, 1)));
  }

  template <class T>
  void add_one(std::span<const T> items) {
    add_one(items.size());
    hasher_.add(std::as_bytes(items));
  }

  void add_one(std::string_view text) { hasher_.add_text(text); }

  void add_one(std::span<const pn_value* const> list) {
    add_one(list.size());
    for (const pn_value* value : list) add_one(value == nullptr ? 0 : value->index + 1);
  }

  void add_one(const pn_value& value) {
    add(value.name, value.role, value.dtype, std::span(value.shape.dims, value.shape.rank),
        std::span(value.scales, value.scale_count), std::span(value.zero_points, value.scale_count),
        value.quantization_axis,
        std::span(static_cast<const std::byte*>(value.data), value.data ? value.byte_size : 0));
  }

  void add_one(const pn_node& node) {
    add(node.op, node.name, std::span(node.inputs, node.input_count),
        std::span(node.outputs, node.output_count), node.attribute_count);
    for (const pn_attribute* each : std::span(node.attributes, node.attribute_count)) {
      add(each->name, each->integer, std::bit_cast<std::int64_t>(each->real), each->text,
          std::span(each->integers, each->integer_count));
    }
  }

  void add_one(const pn_graph& graph) {
    add(graph.value_count, graph.node_count, std::span(graph.inputs, graph.input_count),
        std::span(graph.outputs, graph.output_count));
    for (const pn_value* value : std::span(graph.values, graph.value_count)) add_one(*value);
    for (const pn_node* node : std::span(graph.nodes, graph.node_count)) add_one(*node);
  }

  Hasher hasher_;
};

std::string_view or_empty(const char* text) { return text == nullptr ? "" : text; }

}  // namespace

std::optional<PartitionCache> PartitionCache::of(const Instance& instance, const pn_graph& graph) {
  if (instance.functions().save == nullptr || !instance.options().cache) return std::nullopt;
  return PartitionCache(instance, graph);
}

PartitionCache::PartitionCache(const Instance& instance, const pn_graph& graph)
    : cache_(*instance.options().cache),
      notices_(instance.options().notices.get()),
      node_count_(graph.node_count) {
  const BackendOptions& options = instance.options();
  KeyWriter key;
  key.add(instance.functions().name, or_empty(instance.functions().version),
          or_empty(instance.facts().target), options.reduced_precision, options.own.size());
  for (const auto& [name, value] : options.own) key.add(name, value);
  key.add(graph);
  blob_key_ = key.digest();
  key.add("handed back");
  hand_back_key_ = key.digest();
}

std::optional<Bytes> PartitionCache::find() const {
  if (std::optional<Bytes> blob = cache_.find(blob_key_)) return blob;
  const std::optional<Bytes> record = cache_.find(hand_back_key_);
  if (!record) return std::nullopt;
  const std::string_view text(reinterpret_cast<const char*>(record->data()), record->size());
  std::vector<std::size_t> nodes;
  for (std::size_t node = 0; node < std::min(node_count_, text.size()); ++node) {
    if (text[node] != 0) nodes.push_back(node);
  }
  if (nodes.empty() || text.size() < node_count_) {
    if (notices_ != nullptr) notices_->add("a cached list of nodes was not used: it is damaged");
    return std::nullopt;
  }
  throw HandedBack(std::move(nodes), std::string(text.substr(node_count_)));
}

void PartitionCache::store(std::span<const std::byte> blob) const { cache_.store(blob_key_, blob); }

void PartitionCache::store(const HandedBack& part) const {
  std::string record = std::string(node_count_, 0) + part.what();
  for (const std::size_t node : part.nodes) record[node] = 1;
  cache_.store(hand_back_key_, std::as_bytes(std::span(record)));
}

}  // namespace pinnace::plugin_host
