#pragma once

#include <graft/infer/math/matmul.hpp>

namespace graft::math {

GRAFT_INLINE shape matmul(node_context c, const shape& a, const shape& b, matmul_spec spec) {
  const std::size_t m = a.size(), n = b.size();
  const bool flip_a = spec.transpose_left && m > 1, flip_b = spec.transpose_right || n == 1;
  c.same(a[m - (flip_a ? 2 : 1)], b[n - (flip_b ? 1 : 2)], "inner dims");
  shape out =
      broadcast(c, part_of(a, 0, std::max<std::size_t>(m, 2) - 2), part_of(b, 0, std::max<std::size_t>(n, 2) - 2));
  if (m > 1) out.push_back(a[m - (flip_a ? 1 : 2)]);
  if (n > 1) out.push_back(b[n - (flip_b ? 2 : 1)]);
  return out;
}

GRAFT_INLINE void matmul_shape(node_context c, matmul_spec spec) {
  c.set(0, matmul(c, c.dims(spec.left, 1), c.dims(spec.right, 1), spec));
}

GRAFT_INLINE void gemm_shape(node_context c, matmul_spec spec, std::size_t bias) {
  const auto matrix = [&](std::size_t port) {
    if (!c.input(port).ranked) return shape::filled(2, expr());
    if (!spec.takes_row || port != spec.left || c.rank(port) != 1) return c.dims(port, 2, 2);
    c.warn({"the specification wants a matrix; onnxruntime takes a vector as one row, and so does graft"});
    return shape{1, c.dims(port)[0]};
  };
  const shape out = matmul(c, matrix(spec.left), matrix(spec.right), spec);
  stretch(c, bias, out);
  c.set(0, out);
}

GRAFT_INLINE einsum_labels parse_einsum(node_context c, std::string_view equation) {
  std::string text(equation);
  std::erase(text, ' ');
  const auto labels_of = [&](std::string_view term, std::int64_t hidden) {
    integer_list out;
    for (std::size_t k = 0; k < term.size(); ++k) {
      if (term.substr(k).starts_with("...") && term.find("...") == k) {
        for (std::int64_t label = -hidden; label < 0; ++label) out.push_back(label);
        k += 2;
        continue;
      }
      c.check((term[k] >= 'a' && term[k] <= 'z') || (term[k] >= 'A' && term[k] <= 'Z'),
              {"expected an equation of letters, found ", quote(equation)});
      out.push_back(term[k]);
    }
    return out;
  };
  const std::size_t arrow = text.find("->");
  const std::string_view left = std::string_view(text).substr(0, arrow);
  c.check(to_index(std::ranges::count(left, ',')) + 1 == c.input_count(),
          {"expected a term for each of ", c.input_count(), " inputs, found ", quote(equation)});
  einsum_labels out;
  std::int64_t most_hidden = 0;
  for (std::size_t begin = 0; c.ok() && begin <= left.size();) {
    const std::string_view term = left.substr(begin, left.find(',', begin) - begin);
    const std::size_t rank = c.rank(out.inputs.size());
    const std::int64_t hidden =
        term.find("...") != std::string_view::npos ? to_signed(rank + 3) - to_signed(term.size()) : 0;
    c.check(out.inputs.emplace_back(labels_of(term, hidden)).size() == rank,
            {"expected a label for each of ", rank, " dims, found ", quote(term)});
    most_hidden = std::max(most_hidden, hidden);
    begin += term.size() + 1;
  }
  std::string result = arrow != std::string::npos ? text.substr(arrow + 2) : "...";
  for (char letter = 'A'; arrow == std::string::npos && letter <= 'z'; ++letter)
    if (std::ranges::count(left, letter) == 1) result += letter;
  out.output = labels_of(result, most_hidden);
  return out;
}

GRAFT_INLINE einsum_labels matmul_labels(node_context c, matmul_spec spec) {
  const auto term = [](std::size_t rank, std::int64_t outer, bool outer_first) {
    integer_list out;
    for (std::int64_t label = 2 - to_signed(rank); label < 0; ++label) out.push_back(label);
    out.push_back('k');
    if (rank > 1) out.insert(out.size() - (outer_first ? 1 : 0), outer);
    return out;
  };
  const std::size_t left = c.rank(spec.left), right = c.rank(spec.right);
  einsum_labels labels{std::vector<integer_list>(std::max(spec.left, spec.right) + 1), {}};
  if (spec.takes_row && left == 1) c.unsupported({"its left operand is a vector"});
  labels.inputs[spec.left] = term(left, 'm', !spec.transpose_left);
  labels.inputs[spec.right] = term(right, 'n', spec.transpose_right);
  for (std::int64_t label = 2 - to_signed(std::max(left, right)); label < 0; ++label) labels.output.push_back(label);
  if (left > 1) labels.output.push_back('m');
  if (right > 1) labels.output.push_back('n');
  return labels;
}

GRAFT_INLINE expr product_work(node_context c, const einsum_labels& labels) {
  if (!c.output(0).ranked) return {};
  expr work = product(c.output(0).dims);
  integer_list counted = labels.output;
  for (std::size_t port = 0; port < labels.inputs.size(); ++port) {
    for (std::size_t dim = 0; dim < labels.inputs[port].size(); ++dim) {
      if (counted.contains(labels.inputs[port][dim]) || identical(c.dims(port)[dim], 1)) continue;
      counted.push_back(labels.inputs[port][dim]);
      work *= c.dims(port)[dim];
    }
  }
  return work;
}

GRAFT_INLINE void einsum_shape(node_context c, std::string_view equation) {
  const einsum_labels labels = parse_einsum(c, equation);
  integer_list seen;
  expr_list sizes;
  const auto size_of = [&](std::int64_t label) -> expr& {
    return sizes[to_index(std::ranges::find(seen, label) - seen.begin())];
  };
  for (std::size_t port = 0; port < labels.inputs.size(); ++port) {
    const integer_list& term = labels.inputs[port];
    const shape dims = c.dims(port);
    for (std::size_t k = 0; k < term.size(); ++k) {
      if (!seen.contains(term[k])) {
        seen.push_back(term[k]);
        sizes.push_back(1);
      }
      const std::size_t first = to_index(std::ranges::find(term, term[k]) - term.begin());
      if (first < k) c.same(dims[first], dims[k], "sizes along a diagonal");
      size_of(term[k]) = broadcast(c, size_of(term[k]), dims[k]);
    }
  }
  shape out;
  for (const std::int64_t label : labels.output) {
    c.check(seen.contains(label), {"expected the output's labels among the inputs', found ", quote(equation)});
    out.push_back(size_of(label));
  }
  c.set(0, out);
}

}  // namespace graft::math
