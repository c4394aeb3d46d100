// Runs the operator cases of tests/ops/*.txt. A case is a graph, `=>`, and what inference gives. Each valid case must
// also give the same after every round trip through a file, and must keep its output types when it is simplified,
// lowered and raised. A case that starts with `!` is one that cannot be lowered.
#include <doctest/doctest.h>
#include <filesystem>
#include <fstream>
#include <graft/formats/air.hpp>
#include <graft/formats/json.hpp>
#include <graft/formats/onnx_reader.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/lower/lower.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/slice.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
/// The output types at fixed sizes, with every symbol that remains as `?`.
std::string types_at_fixed_sizes(const model& source, const inference_options& sizes) {
  const result<analysis> known = infer(source, driver::builtin_rules(), sizes);
  if (!known) return known.error().message;
  std::string out;
  for (const declaration& output : source.main.outputs) {
    const fact& about = (*known)[output.value];
    out += concat({about.type, about.ranked ? ":" : "..."});
    for (const expr dim : about.dims) out += dim.is_constant() ? concat({" ", dim}) : " ?";
  }
  return out;
}

inference_options sizes_for(const analysis& known) {
  inference_options out;
  for (const declaration& input : known.source().main.inputs)
    for (const expr dim : known[input.value].dims)
      if (!symbol_name(dim).empty()) out.sizes.emplace(symbol_name(dim), 12);
  return known.check(out.sizes) ? out : inference_options();
}

void check_slices(const analysis& known) {
  for (const declaration& output : known.source().main.outputs) {
    const std::span<const expr> dims = known[output.value].dims;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      region wanted = whole(dims);
      wanted[axis] = {0, min(dims[axis], 1)};
      const result<needs> needed = slice(known, *tools().inferers, output.value, wanted);
      REQUIRE_MESSAGE(needed, needed.error().message);
      for (const declaration& input : known.source().main.inputs) {
        const region part = (*needed)[input.value].value_or(region());
        for (std::size_t k = 0; k < part.size(); ++k)
          CHECK(!refuted(part[k].begin >= 0 && part[k].end <= known[input.value].dims[k]));
      }
    }
  }
}

void check_rewrites(const model& source, const inference_options& sizes, bool lowers) {
  const std::string expected = types_at_fixed_sizes(source, sizes);
  const result<model> simple = simplify(source, driver::builtin_rules(), *tools().simplifications);
  REQUIRE_MESSAGE(simple, simple.error().message);
  CHECK(types_at_fixed_sizes(*simple, sizes) == expected);
  const result<lowered> down = lower(source, driver::builtin_rules(), *tools().lowerings);
  REQUIRE_MESSAGE(static_cast<bool>(down) == lowers, down.error().message);
  if (!down) return;
  const model stored = *read_air(blob(*write_air(down->model)));
  // As a While, a loop's trip count may be out of reach.
  const auto keeps_types = [&](const model& other) {
    const std::string found = types_at_fixed_sizes(other, sizes);
    CHECK_MESSAGE((found == expected || (source.main.nodes.back().type == "Loop" && found == "float32: ?")), found);
  };
  keeps_types(stored);
  check_slices(*infer(stored, driver::builtin_rules(), sizes));
  const result<lowered> up = lower(stored, driver::builtin_rules(), *tools().raisings);
  if (up)
    keeps_types(up->model);
  else
    CHECK_MESSAGE((source.main.nodes.back().domain == "npu" || source.main.nodes.back().type.starts_with("Int8")),
                  up.error().message);
}

void check_case(const std::string& text, const std::string& expected) {
  const model source = parse_model(std::string_view(text).substr(text[0] == '!' ? 1 : 0));
  const std::string found = outcome(source);
  if (expected.starts_with("error: ")) {
    CHECK_MESSAGE((found.starts_with("error: ") && contains(found, expected.substr(7))), found);
    return;
  }
  CHECK(found == expected);
  if (found.starts_with("error: ")) return;
  CHECK(outcome(*read_json(*write_json(source))) == found);
  const inference_options sizes = sizes_for(*infer(source, driver::builtin_rules()));
  check_slices(*infer(source, driver::builtin_rules(), sizes));
  if (source.main.nodes.back().domain == ge_domain) return;
  CHECK(outcome(*read_onnx(blob(*write_onnx(source)))) == found);
  check_rewrites(source, sizes, text[0] != '!');
}
}  // namespace

TEST_CASE("operators give the shapes, values and guards of their cases") {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(GRAFT_SOURCE "/tests/ops")) {
    std::ifstream file(entry.path());
    for (std::string line, text; entry.path().extension() == ".txt" && std::getline(file, line);) {
      if (line.empty() || line[0] == '#') continue;
      text += line;
      const std::size_t arrow = text.find(" => ");
      if (arrow == std::string::npos) continue;
      const std::string whole_case = std::exchange(text, {});
      INFO(whole_case);
      SUBCASE(std::to_string(++count).c_str()) {
        check_case(whole_case.substr(0, arrow), whole_case.substr(arrow + 4));
      }
    }
  }
  CHECK(count > 0);
}

TEST_CASE("every operator of one or two tensors keeps or broadcasts its dims through lowering and raising") {
  for (const auto& [decl, entry] : driver::builtin_rules().rows()) {
    const auto optional = [](const attribute_spec& spec) { return !spec.required; };
    const bool unary = decl->inputs.size() == 1 && decl->inputs[0].name == "X",
               binary = decl->inputs.size() == 2 && decl->inputs[0].name == "A" && decl->name != "MatMul";
    if (!decl->domain.empty() || !(unary || binary) || decl->outputs.size() != 1 ||
        !std::all_of(decl->attributes.begin(), decl->attributes.end(), optional))
      continue;
    if (tools().lowerings->find("", decl->name, decl->opsets.first).entry->apply == nullptr || decl->name == "Det" ||
        decl->name == "Flatten" || decl->name == "NonZero" || decl->name.ends_with("Transpose") ||
        decl->name.ends_with("Pool") || decl->name.starts_with("Int8"))
      continue;
    const char* type = decl->name == "Xor" ? "bool" : "float32";
    const std::string text = concat({"opset ", std::min(decl->opsets.last, 26), "; x: ", type,
                                     "[n, 3, 4, 5]; y: ", type, "[5]; z = ", decl->name, unary ? "(x)" : "(x, y)"});
    INFO(text);
    CHECK(outcome(text).ends_with("[n, 3, 4, 5]"));
    check_rewrites(parse_model(text), {}, true);
  }
}
