// Small sound models, and ways to change them that a reader lets pass.
#pragma once

#include <fstream>
#include "support/random.hpp"
#include "support/text_graph.hpp"

namespace graft::test {

/// What the rewrites look for. The cases of the operators have only a node or two each.
inline constexpr std::array idioms{
    "x: float32[n, 1, t]; c = Conv(x, [2.0]as[1, 1, 1], [1.0]); m = Mul(c, 3.0); y = Add(m, [1.0])",
    "x: float32[n, 2, t]; p = Pad(x, [0, 0, 1, 0, 0, 1]); c = Conv(p, [1.0, 2.0, 3.0, 4.0]as[2, 2, 1]); "
    "y = BatchNormalization(c, [1.0, 2.0], [1.0, 2.0], [1.0, 2.0], [1.0, 2.0])",
    "x: float32[n, 1, t]; c = ConvTranspose(x, [2.0, 3.0]as[1, 2, 1], [1.0, 0.0]); y = Mul(c, [3.0, 4.0]as[2, 1])",
    "x: float32[n, 2]; t = Transpose(x); p = Gemm(t, [1.0, 2.0]as[2, 1], [0.0]) {transA=1}; y = Div(p, 2.0)",
    "x: float32[n, 3, 2]; r = Reshape(x, [-1, 2]); g = Gemm(r, [1.0, 2.0]as[2, 1], [1.0]); y = Reshape(g, [-1, 3, 1])",
    "x: float32[3, 2]; a = MatMul(x, [1.0, 2.0]as[2, 1]); b = MatMul(x, [3.0, 2.0]as[2, 1]); "
    "c = MatMul(x, [4.0, 2.0]as[2, 1]); d = Add(a, [1.0]); y = Concat(d, b, c) {axis=1}",
    "x: float32[n, 4]; a = Slice(x, [0], [2], [1]); b = Slice(x, [2], [4], [1]); c = Slice(b, [0], [1], [0]); "
    "d = Concat(a, b) {axis=1}; y = Concat(d, d) {axis=1}; return y, c",
    "x: float32[n, 4]; a, b = Split(x, [1, 3]) {axis=1}; y = Concat(a, b) {axis=1}",
    "x: float32[n, 2]; m = ReduceMean(x, [-1]); c = Sub(x, m); p = Pow(c, 2.0); v = ReduceMean(p, [-1]); "
    "e = Add(v, 0.001); r = Sqrt(e); z = Div(c, r); s = Mul(z, [1.0, 2.0]); y = Add(s, [1.0, 2.0])",
    "x: float32[n, 1, 3]; t = Transpose(x) {perm=[1, 0, 2]}; r = Clip(t, 0.0, 6.0); u = Relu(r); "
    "y = Transpose(u) {perm=[2, 1, 0]}",
    "x: float32[n, 1]; s = Shape(x); g = Gather(s, [0]); d = Concat(g, [4]) {axis=0}; e = Expand(x, d); "
    "c = Less(e, 1.0); k = Not(c); y = Where(k, e, x)",
    "x: float32[n, 4, h, w]; r = Reshape(x, [0, 2, -1]); i = InstanceNormalization(r, [1.0, 1.0], [0.0, 0.0]); "
    "s = Shape(x); b = Reshape(i, s); y = MaxPool(b) {kernel_shape=[2, 2], ceil_mode=1}",
    "x: float32[n, 2]; q = QuantizeLinear(x, 0.5); d = DequantizeLinear(q, 0.5); r = Relu(d); "
    "o = QuantizeLinear(r, 0.5); y = DequantizeLinear(o, 0.5)",
    "x: float32[n]; c = Less(0, 1); y = If(c) {then_branch={t = Abs(x)}, else_branch={e = Dropout(x)}}"};

[[nodiscard]] inline std::vector<model> operator_cases() {
  std::vector<model> out;
  for (const char* file : {"control", "domains", "layers", "shapes", "sizes", "vendor"}) {
    std::ifstream lines(concat({GRAFT_SOURCE "/tests/ops/", file, ".txt"}));
    for (std::string line, text; std::getline(lines, line);) {
      if (!line.starts_with('#')) text += line;
      if (const std::size_t arrow = text.find(" => "); arrow != std::string::npos) {
        const std::size_t start = text.find_first_not_of("!^~");
        out.push_back(parse_model(std::exchange(text, {}).substr(start, arrow - start)));
      }
    }
  }
  return out;
}

[[nodiscard]] inline model sound_model(dice& d) {
  static const std::vector<model> cases = operator_cases();
  return d.coin() ? parse_model(idioms[d.below(idioms.size())]) : cases[d.below(cases.size())];
}

inline void change_dims(dice& d, auto& dims) {
  const std::size_t at = d.below(dims.size() + 1);
  if (at < dims.size() && d.coin())
    dims.erase(dims.begin() + to_signed(at));
  else
    dims.insert(dims.begin() + to_signed(at), to_signed(d.below(3)));
}

inline void damage_attribute(dice& d, attribute& entry) {
  const auto odd = [&] { return std::array<std::int64_t, 7>{0, 1, -1, 2, 5, -7, int64_max}[d.below(7)]; };
  if (entry.value.kind() == attribute_kind::integer) entry.value = odd();
  if (const auto* list = entry.value.get<std::vector<std::int64_t>>()) {
    std::vector<std::int64_t> changed = *list;
    if (changed.empty() || d.coin())
      change_dims(d, changed);
    else
      changed[d.below(changed.size())] = odd();
    entry.value = std::move(changed);
  }
}

inline void damage_weight(dice& d, tensor& data) {
  if (d.below(3) == 0) data.dims.clear();
  if (d.coin()) change_dims(d, data.dims);
  std::string bytes(data.data.view());
  constexpr std::int64_t most_bytes = 1024;
  if (d.below(4) != 0) bytes.resize(to_index(std::clamp<std::int64_t>(data.byte_size().value_or(0), 0, most_bytes)));
  data.data = blob(std::move(bytes));
}

inline void damage(dice& d, graph& body) {
  if (body.nodes.empty() || body.values.size() == 0) return;
  node& op = body.nodes[d.below(body.nodes.size())];
  const auto one_of = [&](auto& items) { return items.begin() + to_signed(d.below(items.size())); };
  const std::size_t way = d.below(10);
  if (way == 0) op.inputs.push_back(value_id::none);
  if (way == 1 && !op.inputs.empty()) *one_of(op.inputs) = value_id::none;
  if (way == 2 && !op.inputs.empty()) op.inputs.pop_back();
  if (way == 3 && !op.inputs.empty()) *one_of(op.inputs) = static_cast<value_id>(d.below(body.values.size()));
  if (way == 4) op.outputs.insert(op.outputs.begin() + to_signed(d.below(op.outputs.size() + 1)), value_id::none);
  if (way == 5 && !op.attributes.empty()) damage_attribute(d, *one_of(op.attributes));
  if ((way == 6 || way == 7) && !body.initializers.empty()) damage_weight(d, one_of(body.initializers)->data);
  if (way < 8 || body.inputs.empty()) return;
  value_type& type = one_of(body.inputs)->type;
  if (way == 8 && type.dims)
    change_dims(d, *type.dims);
  else if (d.coin())
    type.dims.reset();
  else
    type.type = std::array{dtype::int64, dtype::string, dtype::int4, dtype::undefined}[d.below(4)];
}

/// Puts the nodes of `next` behind those of `body`, with an output of `body` in the place of their first input.
inline void chain(graph& body, const graph& next) {
  if (body.outputs.empty() || next.inputs.empty()) return;
  std::vector<value_id> renamed;
  renamed.reserve(next.values.size());
  for (std::size_t k = 0; k < next.values.size(); ++k)
    renamed.push_back(body.values.add_unique(next.values.name(static_cast<value_id>(k))));
  renamed[to_index(next.inputs[0].value)] = body.outputs.back().value;
  body.outputs.pop_back();
  const auto rename = [&](value_id& id) { id = id == value_id::none ? id : renamed[to_index(id)]; };
  for (const declaration& input : std::span(next.inputs).subspan(1)) rename(body.inputs.emplace_back(input).value);
  for (const declaration& output : next.outputs) rename(body.outputs.emplace_back(output).value);
  for (const initializer& weight : next.initializers) rename(body.initializers.emplace_back(weight).value);
  for (const node& op : next.nodes) {
    node& added = body.nodes.emplace_back(op);
    std::ranges::for_each(added.inputs, rename);
    std::ranges::for_each(added.outputs, rename);
  }
}

}  // namespace graft::test
