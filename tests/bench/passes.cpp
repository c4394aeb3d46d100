// Times every pass on generated graphs, or loading and inference on files.
//
//     graft-bench SHAPE NODES [OUT.onnx]    SHAPE is long, wide, nested or symbols
//     graft-bench FILE.onnx
#include <chrono>
#include <cstdio>
#include <graft/formats/file.hpp>
#include <graft/formats/onnx_reader.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/lower/lower.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/serial/wire.hpp>
#include <graft/slice/slice.hpp>
#include "support/tools.hpp"

namespace {
using namespace graft;

/// A size computation, a Reshape by it, and arithmetic: five nodes, as exporters write them.
value_id block(graph_builder& g, value_id x, value_id rest) {
  const value_id rows = g.add("Shape", {x}, {{"end", 1}});
  return g.add("Tanh", {g.add("Add", {g.add("Reshape", {x, g.add("Concat", {rows, rest}, {{"axis", 0}})}), x})});
}

graph nested(std::size_t depth, std::size_t nodes) {
  graph_builder g("branch");
  value_id x = g.value("x");
  const value_id rest = g.constant(make_vector<std::int64_t>({8}), concat({"rest", depth}));
  for (std::size_t k = 0; k < nodes / 5; ++k) x = block(g, x, rest);
  graph_builder other("other");
  other.output(other.add("Neg", {other.value("x")}));
  if (depth > 0)
    x = g.add("Add",
              {x, g.add("If", {g.value("flag")},
                        {{"then_branch", nested(depth - 1, nodes)}, {"else_branch", std::move(other).finish()}})});
  g.output(x);
  return std::move(g).finish();
}

model generate(std::string_view kind, std::size_t nodes) {
  constexpr std::size_t depth = 50;
  graph_builder g;
  value_id x = g.input("x", dtype::float32, {"n", 8});
  const value_id rest = g.integers({8});
  value_list ends;
  if (kind == "nested")
    x = g.add("If", {g.input("flag", dtype::boolean, {})},
              {{"then_branch", nested(depth, nodes / depth)}, {"else_branch", nested(0, 5)}});
  for (std::size_t k = 0; k < nodes / 5 && kind != "nested"; ++k) {
    if (kind == "long") x = block(g, x, rest);
    if (kind == "wide") ends.push_back(g.add("LeakyRelu", {block(g, x, rest)}, {{"alpha", static_cast<float>(k)}}));
    if (kind == "symbols")
      g.output(block(g, g.input(concat({"x", k}), dtype::float32, {concat({"n", k}), concat({"m", k})}), rest));
  }
  if (!ends.empty()) x = g.add("Concat", ends, {{"axis", 0}});
  g.output(x);
  return std::move(g).finish(21);
}

template <class Work> auto timed(const char* label, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto out = work();
  if (!out) throw std::runtime_error(out.error().message);
  std::printf("%s %.1f ms  ", label,
              std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  return out;
}

void time_passes(const model& generated, const char* path) {
  const blob file(*timed("write", [&] { return write_onnx(generated); }));
  staged_files copy;
  if (path != nullptr && copy.append(path, file.view()) && copy.commit()) return;
  const auto source = timed("read", [&] { return read_onnx(file); });
  const auto known = timed("infer", [&] { return infer(*source, driver::builtin_rules()); });
  const value_id output = source->main.outputs.back().value;
  (void)timed("slice", [&] { return slice(*known, *test::tools().inferers, output, whole((*known)[output].dims)); });
  // These two consume their model, and copying it is no part of their time.
  model to_simplify = *source, to_lower = *source;
  (void)timed("simplify",
              [&] { return simplify(std::move(to_simplify), driver::builtin_rules(), test::tools().rewrites); });
  (void)timed("lower", [&] { return lower(std::move(to_lower), driver::builtin_rules(), *test::tools().lowerings); });
}

void time_file(const char* path) {
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
  for (int round = 0; round < 15; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const model source = detail::or_throw(read_onnx(detail::or_throw(map_file(path))));
    (void)detail::or_throw(infer(source, driver::builtin_rules()));
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  std::printf("%.3f ms", best.count());
}
}  // namespace

int main(int count, char** words) try {
  if (count == 2) time_file(words[1]);
  if (count > 2) time_passes(generate(words[1], std::stoul(words[2])), count > 3 ? words[3] : nullptr);
  std::puts(count > 1 ? "" : "usage: graft-bench SHAPE NODES [OUT.onnx] | graft-bench FILE.onnx");
  return 0;
} catch (const error& fault) {
  return std::puts(fault.message.c_str()), 1;
} catch (const std::exception& fault) {
  return std::puts(fault.what()), 1;
}
