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

inline constexpr std::array<std::string_view, 7> reader_names{"onnx", "air", "om", "json", "txt", "pbtxt", "expr"};

struct verb_call {
  std::string_view verb;
  std::function<void()> run;
};

/// The ways to run each verb on a model and to print its report. `choice` varies their options.
[[nodiscard]] inline std::vector<verb_call> verb_calls(const analysis& known, std::size_t choice) {
  static const driver::toolchain tools = driver::builtin_toolchain();
  const model& source = known.source();
  std::string along = "n";
  decltype(driver::pad_request::to) largest;
  for (const expr size : known.input_sizes()) largest.push_back({std::string(symbol_name(size)), {6}});
  for (const declaration& input : source.main.inputs)
    for (const expr dim : known[input.value].dims)
      if (!symbol_name(dim).empty()) along = symbol_name(dim);
  const std::string value(source.main.values.size() > 0
                              ? source.main.values.name(static_cast<value_id>(choice % source.main.values.size()))
                              : "");
  std::vector<verb_call> calls;
  const auto add = [&]<class Report, class Request>(std::string_view name,
                                                    result<Report> (*verb)(const driver::toolchain&, const Request&),
                                                    const std::type_identity_t<Request>& asked) {
    calls.push_back({name, [verb, asked] {
                       if (const result<Report> report = verb(tools, asked))
                         (void)(to_text(*report) + to_json(*report));
                     }});
  };
  const driver::model_source shared(source);
  const bool is_ge = source.dialect == dialect::ge;
  add("check", driver::check, {shared});
  add("check", driver::check, {.source = shared, .independent = along});
  add("infer", driver::infer, {.source = shared, .why = value, .all = true});
  add("slice", driver::slice, {.source = shared, .value = value, .axis = -1, .begin = "0", .end = "1"});
  add("cost", driver::cost, {.source = shared, .fused = true, .in_onnxruntime = true});
  add("pad", driver::pad, {.source = shared, .to = largest});
  add("batch", driver::batch, {.source = shared, .sizes = {.sizes = {{along, 1}}}});
  add("convert", driver::convert, {.source = shared, .opset = choice % 3 == 0 ? 13 : 23});
  add("extract", driver::extract, {.source = shared, .to = {value + "[-1:]"}});
  add("extract", driver::extract, {.source = shared, .stages = 2});
  add("extract", driver::extract, {.source = shared, .from = {value}});
  add("stream", driver::stream, {.source = shared, .along = along, .chunk = 4});
  add("stream", driver::stream, {.source = shared, .along = along});
  add("simplify", driver::simplify, {shared});
  add("tile", driver::tile, {.source = shared, .along = {along}, .piece = 2});
  add("tile", driver::tile, {.source = shared, .grid = {{2, 2}}});
  add("lower", driver::lower, {.source = shared, .target = is_ge ? dialect::onnx : dialect::ge});
  calls.push_back({"convert", [&source, is_ge] { (void)(is_ge ? write_air(source) : write_onnx(source)); }});
  return calls;
}

/// Whether the bytes were accepted by one of the `reader_names`. A model goes on into `verb`, or else into one that its
/// bytes choose.
inline bool read_and_infer(std::string_view reader, std::string_view bytes, std::string_view verb = {}) {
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
  if (!known) return false;
  const std::size_t choice = detail::hash_text(bytes);
  const std::vector<verb_call> calls = verb_calls(*known, choice);
  if (verb.empty()) verb = calls[choice % calls.size()].verb;
  for (const verb_call& call : calls)
    if (call.verb == verb) call.run();
  return true;
}

}  // namespace graft::test
