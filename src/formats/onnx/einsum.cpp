#include "formats/onnx/einsum.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "base/errors.hpp"
#include "formats/onnx/checks.hpp"
#include "formats/onnx/products.hpp"
#include "formats/onnx/terms.hpp"

namespace pinnace::onnx {
namespace {

/// A tensor with a label for each axis. The axes under an ellipsis have the digits, with '0' for
/// the last of them, so that they line up from the back.
struct Labelled {
  Term term;
  std::string labels;

  bool has(char label) const { return labels.find(label) != std::string::npos; }
  std::int64_t axis(char label) const { return static_cast<std::int64_t>(labels.find(label)); }
};

std::string expand_ellipsis(std::string_view written, std::size_t hidden) {
  std::string labels(written);
  const std::size_t dots = labels.find("...");
  if (dots != std::string::npos) labels.erase(dots, 3);
  for (const char label : labels) {
    require(std::isalpha(static_cast<unsigned char>(label)) != 0,
            "'{}' is not a list of subscripts", written);
  }
  for (std::size_t i = 0; dots != std::string::npos && i < hidden; ++i) {
    labels.insert(dots, 1, static_cast<char>('0' + i));
  }
  return labels;
}

/// Takes the diagonal wherever a label repeats.
Labelled without_repeats(Labelled x) {
  for (std::size_t i = x.labels.size(); i-- > 0;) {
    const char label = x.labels[i];
    const std::int64_t first = x.axis(label);
    const auto second = static_cast<std::int64_t>(i);
    if (first == second) continue;
    const Term size = dimension(x.term, first);
    const Term square = checked(x.term, equal(size, dimension(x.term, second)),
                                "the axes of a diagonal differ in size");
    const Term adjacent = move_axis(square, second, first + 1);
    const Term merged = reshape(adjacent, list_of({dimensions(adjacent, 0, first), size * size,
                                                   dimensions(adjacent, first + 2)}));
    x.term = gather(merged, iota(size) * (size + 1), first);
    x.labels.erase(i, 1);
  }
  return x;
}

Labelled sum_all_but(const Labelled& x, std::string_view needed) {
  Labelled sums;
  Ints axes;
  for (const char label : x.labels) {
    if (needed.find(label) != std::string_view::npos) {
      sums.labels += label;
    } else {
      axes.push_back(x.axis(label));
    }
  }
  sums.term = axes.empty() ? x.term : reduce(ops::Reduce::Kind::sum, x.term, axes);
  return sums;
}

Term in_order(const Labelled& x, std::string_view labels) {
  Ints order;
  for (const char label : labels) order.push_back(x.axis(label));
  return transpose(x.term, order);
}

/// An axis of 1 broadcasts, so where `other` has one, `x` can be summed along that label alone.
Labelled sum_against_ones(const Labelled& x, const Labelled& other, std::string_view needed) {
  std::string kept(needed);
  for (const char label : other.labels) {
    const bool stretches =
        x.has(label) && other.term.size(other.axis(label)) == 1 && x.term.size(x.axis(label)) != 1;
    if (!stretches) kept += label;
  }
  return sum_all_but(x, kept);
}

Term sizes_of(const Labelled& x, std::string_view labels) {
  Terms sizes;
  for (const char label : labels) sizes.push_back(dimension(x.term, x.axis(label)));
  return concatenate(sizes);
}

/// Multiplies two tensors, and sums over the labels that they share and that are not `needed`.
Labelled contract(Labelled a, Labelled b, std::string_view needed) {
  a = sum_against_ones(a, b, needed);
  b = sum_against_ones(b, a, needed);
  a = sum_all_but(a, std::string(needed) + b.labels);
  std::string batch;
  std::string summed;
  std::string rows;
  std::string columns;
  for (const char label : a.labels) {
    const bool is_needed = needed.find(label) != std::string_view::npos;
    (!b.has(label) ? rows : is_needed ? batch : summed) += label;
  }
  std::ranges::copy_if(b.labels, std::back_inserter(columns),
                       [&](char label) { return !a.has(label); });

  // The product sees these axes as one, so it can compare only their total.
  if (summed.size() > 1) {
    a.term = checked_equal(a.term, sizes_of(a, summed), sizes_of(b, summed),
                           "a subscript has two different sizes");
  }

  const auto batch_rank = std::ssize(batch);
  const auto as_matrices = [&](const Labelled& x, const std::string& own) {
    const Term sorted = in_order(x, batch + own + summed);
    const std::int64_t depth_axis = batch_rank + std::ssize(own);
    const Term sizes = dimensions(sorted, batch_rank, depth_axis);
    if (own.size() == 1 && summed.size() == 1) return std::pair(sorted, sizes);
    const Term shape = list_of({dimensions(sorted, 0, batch_rank), product(sizes),
                                product(dimensions(sorted, depth_axis))});
    return std::pair(reshape(sorted, shape), sizes);
  };
  const auto [left, row_sizes] = as_matrices(a, rows);
  const auto [right, column_sizes] = as_matrices(b, columns);
  Term y = multiply_matrices(left, right, true);
  if (rows.size() != 1 || columns.size() != 1) {
    y = reshape(y, list_of({dimensions(y, 0, batch_rank), row_sizes, column_sizes}));
  }
  return {y, batch + rows + columns};
}

/// The axes under the ellipsis, and then the letters that appear once, in order.
std::string implied_output(std::string_view all_labels) {
  std::string letters = "...";
  for (const char label : all_labels) {
    if (label > '9' && std::ranges::count(all_labels, label) == 1) letters += label;
  }
  std::sort(letters.begin() + 3, letters.end());
  return letters;
}

}  // namespace

Term einsum(std::string_view equation, const Terms& operands) {
  std::string text(equation);
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  std::string_view unread = std::string_view(text).substr(0, arrow);
  require(std::ranges::count(unread, ',') + 1 == std::ssize(operands),
          "the equation '{}' does not fit {} inputs", equation, operands.size());
  if (operands.size() > 64)
    fail(ErrorCode::limit_exceeded, "{} inputs are past the limit of 64", operands.size());

  std::vector<Labelled> factors;
  std::string all_labels;
  std::size_t most_hidden = 0;
  for (const Term operand : operands) {
    const std::string_view written = unread.substr(0, unread.find(','));
    unread.remove_prefix(std::min(written.size() + 1, unread.size()));
    const std::size_t rank = operand.shape().rank();
    const std::size_t hidden = rank - std::min(rank, expand_ellipsis(written, 0).size());
    const std::string labels = expand_ellipsis(written, hidden);
    require(labels.size() == rank, "the subscripts '{}' do not fit the shape {}", written,
            operand.shape());
    most_hidden = std::max(most_hidden, hidden);
    all_labels += labels;
    factors.push_back(without_repeats({operand, labels}));
  }
  const std::string output = expand_ellipsis(
      arrow == std::string::npos ? implied_output(all_labels) : text.substr(arrow + 2),
      most_hidden);

  const auto needed_from = [&](std::size_t first) {
    std::string needed = output;
    for (const Labelled& factor : std::span(factors).subspan(first)) needed += factor.labels;
    return needed;
  };
  Labelled result = sum_all_but(factors.front(), needed_from(1));
  for (std::size_t i = 1; i < factors.size(); ++i) {
    result = contract(result, factors[i], needed_from(i + 1));
  }
  require(std::ranges::is_permutation(result.labels, output),
          "the output of '{}' has a subscript that repeats, or that no input has", equation);
  return in_order(result, output);
}

}  // namespace pinnace::onnx
