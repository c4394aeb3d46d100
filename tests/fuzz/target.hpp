// What the fuzzers do with their bytes: read them, and go on into a verb.
#pragma once

#include <graft/driver/builtin_rules.hpp>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/driver/verbs.hpp>
#include <graft/expr/parse.hpp>
#include <graft/formats/json.hpp>
#include <graft/formats/om.hpp>
#include <graft/formats/onnx_reader.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/formats/text.hpp>
#include <graft/infer/infer.hpp>

namespace graft::test {

inline constexpr std::size_t verb_count = 18;

/// Runs one of the verbs and prints its report. Any answer will do, as long as there is one.
inline void run_some_verb(const analysis& known, std::size_t choice) {
  static const driver::toolchain tools = driver::builtin_toolchain();
  const model& source = known.source();
  const auto print = [](const auto& report) {
    if (report) (void)(to_text(*report) + to_json(*report));
  };
  std::string along = "n";
  decltype(driver::pad_request::to) largest;
  for (const expr size : known.input_sizes()) largest.push_back({std::string(symbol_name(size)), {6}});
  for (const declaration& input : source.main.inputs)
    for (const expr dim : known[input.value].dims)
      if (!symbol_name(dim).empty()) along = symbol_name(dim);
  const std::string value(source.main.values.size() > 0
                              ? source.main.values.name(static_cast<value_id>(choice % source.main.values.size()))
                              : "");
  const std::array<std::function<void()>, verb_count> verbs{
      [&] { print(driver::check(tools, {source})); },
      [&] { print(driver::infer(tools, {.source = source, .why = value, .all = true})); },
      [&] { print(driver::slice(tools, {.source = source, .value = value, .axis = -1, .begin = "0", .end = "1"})); },
      [&] { print(driver::cost(tools, {.source = source, .fused = true, .in_onnxruntime = true})); },
      [&] { print(driver::check(tools, {.source = source, .independent = along})); },
      [&] { print(driver::pad(tools, {.source = source, .to = largest})); },
      [&] { print(driver::batch(tools, {.source = source, .sizes = {.sizes = {{along, 1}}}})); },
      [&] { print(driver::convert(tools, {.source = source, .opset = choice % 3 == 0 ? 13 : 23})); },
      [&] { print(driver::extract(tools, {.source = source, .to = {value + "[-1:]"}})); },
      [&] { print(driver::extract(tools, {.source = source, .stages = 2})); },
      [&] { print(driver::stream(tools, {.source = source, .along = along, .chunk = 4})); },
      [&] { print(driver::simplify(tools, {source})); },
      [&] { print(driver::extract(tools, {.source = source, .from = {value}})); },
      [&] { print(driver::tile(tools, {.source = source, .along = {along}, .piece = 2})); },
      [&] { print(driver::tile(tools, {.source = source, .grid = {{2, 2}}})); },
      [&] { print(driver::stream(tools, {.source = source, .along = along})); },
      [&] {
        print(driver::lower(tools,
                            {.source = source, .target = source.dialect == dialect::ge ? dialect::onnx : dialect::ge}));
      },
      [&] { (void)(source.dialect == dialect::ge ? write_air(source) : write_onnx(source)); }};
  verbs[choice % verbs.size()]();
}

/// Whether the bytes were accepted. `reader` is onnx, air, om, json, txt, pbtxt or expr.
inline bool read_and_infer(std::string_view reader, std::string_view bytes) {
  if (reader == "expr") {
    arena symbols;
    const result<condition> stated = parse_condition(bytes, symbols);
    if (stated) (void)assume(*stated);
    const result<expr> formula = parse_expr(bytes, symbols);
    return formula && parse_expr(to_string(simplified(*formula)), symbols);
  }
  const blob file(nullptr, bytes);
  const result<model> read = reader == "onnx"    ? read_onnx(file)
                             : reader == "air"   ? read_air(file)
                             : reader == "om"    ? read_om(file)
                             : reader == "txt"   ? read_ge_text(bytes)
                             : reader == "pbtxt" ? read_onnx_text(bytes)
                                                 : read_json(bytes);
  if (!read) return false;
  const result<analysis> known = infer(*read, driver::builtin_rules());
  if (known) run_some_verb(*known, detail::hash_text(bytes));
  return static_cast<bool>(known);
}

}  // namespace graft::test
