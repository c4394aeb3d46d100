#include <doctest/doctest.h>
#include <graft/driver/builtin_rules.hpp>
#include <graft/formats/model_file.hpp>
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

namespace {
std::string text_fault(std::string_view text) {
  const result<model> read = read_onnx_text(text);
  return read ? "" : read.error().message;
}
}  // namespace

TEST_CASE("a GE dump is read with its ranges, its Consts without values and its placeholders") {
  const result<model> dump = load_model(GRAFT_SOURCE "/tests/formats/dump.txt");
  REQUIRE_MESSAGE(dump, dump.error().message);
  const result<analysis> known = infer(*dump, driver::builtin_rules());
  REQUIRE_MESSAGE(known, known.error().message);
  const fact product = (*known)["product:0"];
  CHECK(to_string(product) == "float16[x_0_0, 3]");
  CHECK(!product.trusted);
  CHECK(proved(simplified(product.dims[0] >= 2 && product.dims[0] <= 64)));
  CHECK(!(*known)["odd:0"].ranked);
  CHECK(!infer(*dump, driver::builtin_rules(), {.sizes = {{"x_0_0", 65}}}));
}

TEST_CASE("what GE dumps in ONNX's form is a GE model") {
  const result<model> dump = load_model(GRAFT_SOURCE "/tests/formats/dump.pbtxt");
  REQUIRE_MESSAGE(dump, dump.error().message);
  CHECK(dump->dialect == dialect::ge);
  CHECK(dump->main.nodes[2].ge->control_inputs == std::vector<std::string>{"axis"});
  CHECK(outcome(*dump) == "int32[2, 3]");
}

TEST_CASE("every spelling of protobuf's text form is read") {
  const result<model> read = read_onnx_text(
      "\xEF\xBB\xBFir_version: 0x0A; # a comment\r\n"
      R"(graph: < name: 'a\x41\101\n' "\u00e9\U0001F600", node [{op_type: "A" attribute { name: "n" type: 7 )"
      R"(ints: [-9223372036854775808, 010] } attribute {name: "f" type: FLOATS floats: [1e-1f, -inf, .5]} }, {}] >)");
  REQUIRE_MESSAGE(read, read.error().message);
  CHECK(read->ir_version == 10);
  CHECK(read->main.name == "aAA\n\xC3\xA9\xF0\x9F\x98\x80");
  REQUIRE(read->main.nodes.size() == 2);
  const attribute_list& given = read->main.nodes[0].attributes;
  CHECK(*given.get<std::vector<std::int64_t>>("n") == std::vector<std::int64_t>{int64_min, 8});
  CHECK(*given.get<std::vector<float>>("f") == std::vector{0.1F, -std::numeric_limits<float>::infinity(), 0.5F});
}

TEST_CASE("a fault in a text has its line and column") {
  CHECK(text_fault("graph {\n  nome: 1\n}") == "line 2, column 3: expected a field of GraphProto, found 'nome: 1'");
  CHECK(text_fault("graph {") == "line 1, column 8: expected a field of GraphProto, found the end");
  CHECK(text_fault("ir_version: 1.5") == "line 1, column 13: expected an integer, found '1.5'");
  CHECK(text_fault("ir_version 1") == "line 1, column 12: expected ':', found '1'");
  CHECK(text_fault("domain: \"a\nb\"") == "line 1, column 9: the string does not end");
  CHECK(contains(text_fault(R"(domain: "\q")"), "an escape that protobuf does not know"));
  CHECK(contains(text_fault("\xFF\xFEg"), "UTF-16"));
  std::string deep = "graph {";
  for (int level = 0; level < 100'000; ++level) deep += "node { attribute { g {";
  CHECK(contains(text_fault(deep), "nested more than 256 deep"));
}

TEST_CASE("a text that protobuf would refuse is refused") {
  CHECK(contains(text_fault("ir_version: 1 ir_version: 2"), "column 15: the field is given twice in one ModelProto"));
  CHECK(contains(text_fault(R"(domain: "\777")"), "an escape that is no byte"));
  CHECK(contains(text_fault("graph { name: 'caf\xE9' }"), "not in UTF-8"));
}
