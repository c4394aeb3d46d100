// Runs the operator cases of tests/ops/*.txt. A case is a graph, `=>`, and what inference gives. Each valid case must
// also give the same after every round trip through a file, and must keep its output types when it is simplified,
// lowered and raised. A marker before a case states an exception; see `expectation`.
// In slices.txt a graph is followed by `@ AXIS BEGIN END`, and gives what that part of its output needs of each input.
#include <doctest/doctest.h>
#include <filesystem>
#include <fstream>
#include <graft/driver/analysed_model.hpp>
#include <graft/formats/air.hpp>
#include <graft/formats/json.hpp>
#include <graft/formats/onnx_reader.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/lower/lower.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/slice.hpp>
#include <sstream>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
enum class expectation : char {
  everything = ' ',
  not_lowered = '!',
  not_raised = '^',
  trips_lost = '~',  // as a While, the loop's trip count is out of reach
};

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

/// What a part of an output needs lies inside what the whole of it needs.
void check_slices(const analysis& known) {
  for (const declaration& output : known.source().main.outputs) {
    const std::span<const expr> dims = known[output.value].dims;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      region wanted = whole(dims);
      const result<needs> for_whole = slice(known, *tools().inferers, output.value, wanted);
      wanted[axis] = {0, min(dims[axis], 1)};
      const result<needs> for_part = slice(known, *tools().inferers, output.value, wanted);
      REQUIRE_MESSAGE(for_whole, for_whole.error().message);
      REQUIRE_MESSAGE(for_part, for_part.error().message);
      for (const declaration& input : known.source().main.inputs) {
        const std::optional<region> part = (*for_part)[input.value], all = (*for_whole)[input.value];
        REQUIRE((all || !part));
        for (std::size_t k = 0; part && k < part->size(); ++k) {
          const condition is_inside = (*part)[k].begin >= (*all)[k].begin && (*part)[k].end <= (*all)[k].end;
          const bool is_fixed =
              known.input_sizes().empty() && is_exact(known[output.value]) && constant_dims(known[output.value]);
          CHECK((is_fixed ? proved(is_inside) : !refuted(is_inside)));
        }
      }
    }
  }
}

std::string needs_of(const std::string& text) {
  const std::size_t at = text.rfind(" @ ");
  std::size_t axis = 0;
  std::int64_t begin = 0, end = 0;
  std::istringstream(text.substr(at + 3)) >> axis >> begin >> end;
  const auto subject = driver::analyse(parse_model(text.substr(0, at)), driver::builtin_rules());
  REQUIRE_MESSAGE(subject, subject.error().message);
  const value_id output = subject->outputs().at(0);
  region wanted = whole((*subject)[output].dims);
  wanted[axis] = {begin, end};
  const result<needs> needed = slice(subject->known(), *tools().inferers, output, wanted);
  REQUIRE_MESSAGE(needed, needed.error().message);
  std::vector<std::string> parts;
  for (const value_id input : subject->inputs())
    if (const std::optional<region> part = (*needed)[input]) parts.push_back(concat({subject->name(input), *part}));
  return join(parts, "; ");
}

void check_rewrites(const model& source, const inference_options& sizes, expectation marker) {
  const std::string expected = types_at_fixed_sizes(source, sizes);
  const result<model> simple = simplify(source, driver::builtin_rules(), tools().rewrites);
  REQUIRE_MESSAGE(simple, simple.error().message);
  CHECK(types_at_fixed_sizes(*simple, sizes) == expected);
  const result<lowered> down = lower(source, driver::builtin_rules(), *tools().lowerings);
  REQUIRE_MESSAGE(static_cast<bool>(down) == (marker != expectation::not_lowered), down.error().message);
  if (!down) return;
  const model stored = *read_air(blob(*write_air(down->model)));
  const std::string after_lowering = marker == expectation::trips_lost ? "float32: ?" : expected;
  CHECK(types_at_fixed_sizes(stored, sizes) == after_lowering);
  check_slices(*infer(stored, driver::builtin_rules(), sizes));
  const result<lowered> up = lower(stored, driver::builtin_rules(), *tools().raisings);
  CHECK_MESSAGE(static_cast<bool>(up) == (marker != expectation::not_raised), up.error().message);
  if (up) CHECK(types_at_fixed_sizes(up->model, sizes) == expected);
}

void check_case(const std::string& text, const std::string& expected) {
  const bool marked = std::ispunct(static_cast<unsigned char>(text[0])) != 0;
  const model source = parse_model(std::string_view(text).substr(marked ? 1 : 0));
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
  check_rewrites(source, sizes, marked ? static_cast<expectation>(text[0]) : expectation::everything);
}
}  // namespace

TEST_CASE("operators give the shapes, values, guards and slices of their cases") {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(GRAFT_SOURCE "/tests/ops")) {
    std::ifstream file(entry.path());
    std::size_t number = 0;
    for (std::string line, text; entry.path().extension() == ".txt" && std::getline(file, line);) {
      ++number;
      if (line.empty() || line[0] == '#') continue;
      text += line;
      const std::size_t arrow = text.find(" => ");
      if (arrow == std::string::npos) continue;
      const std::string given = text.substr(0, arrow), expected = std::exchange(text, {}).substr(arrow + 4);
      ++count;
      SUBCASE(concat({entry.path().filename().string(), ":", number}).c_str()) {
        INFO(given);
        if (entry.path().stem() == "slices")
          CHECK(needs_of(given) == expected);
        else
          check_case(given, expected);
      }
    }
  }
  CHECK(count > 0);
}

TEST_CASE("every standard operator that keeps or broadcasts its dims does so through lowering and raising") {
  const std::set<std::string_view> logical{"And", "Not", "Or", "Xor"};
  const std::set<std::string_view> not_raised{"Int8Dequantize", "Int8Quantize", "Int8Relu", "Int8Add", "Int8AddRelu"};
  std::size_t count = 0;
  for (const auto& [decl, entry] : driver::builtin_rules().rows()) {
    const auto optional = [](const attribute_spec& spec) { return !spec.required; };
    const bool unary = decl->inputs.size() == 1 && decl->inputs[0].name == "X",
               binary = decl->inputs.size() == 2 && decl->inputs[0].name == "A";
    if (!decl->domain.empty() || !(unary || binary) || decl->outputs.size() != 1 ||
        !std::all_of(decl->attributes.begin(), decl->attributes.end(), optional) ||
        tools().lowerings->find("", decl->name, decl->opsets.first).entry->apply == nullptr)
      continue;
    const char* type = logical.contains(decl->name) ? "bool" : "float32";
    const std::string text = concat({"opset ", std::min(decl->opsets.last, 26), "; x: ", type,
                                     "[n, 3, 4, 5]; y: ", type, "[5]; z = ", decl->name, unary ? "(x)" : "(x, y)"});
    INFO(text);
    if (!outcome(text).ends_with("[n, 3, 4, 5]")) continue;
    ++count;
    check_rewrites(parse_model(text), {},
                   not_raised.contains(decl->name) ? expectation::not_raised : expectation::everything);
  }
  CHECK(count >= 77);
}
