// Spellings that protobuf allows, and that its own libraries never write.
#include <doctest/doctest.h>
#include <graft/formats/json.hpp>
#include <graft/formats/onnx_reader.hpp>
#include <graft/formats/onnx_writer.hpp>
#include "support/scratch.hpp"
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

namespace {

/// A field of fewer than 128 bytes, with a number below 16.
std::string field(int number, const std::string& contents) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(contents.size())} + contents;
}

model from_wire(const std::string& bytes) {
  const result<model> out = read_onnx(blob(bytes));
  REQUIRE_MESSAGE(out, out.error().message);
  return *out;
}

model with_input_type(const std::string& type) { return from_wire(field(7, field(11, field(1, "x") + type))); }
std::string tensor_shape(const std::string& shape) { return field(2, field(1, from_hex("0801") + field(2, shape))); }

/// Whether `part` is still there after a trip through both formats.
bool carries(const model& source, const std::string& part) {
  const std::string bytes = *write_onnx(*read_json(*write_json(source)));
  return contains(bytes, part) && *write_onnx(from_wire(bytes)) == bytes;
}

}  // namespace

TEST_CASE("a repeated message merges") {
  const model halves = from_wire(field(7, field(1, field(4, "Relu"))) + field(7, field(1, field(4, "Neg"))));
  CHECK(types_of(halves.main) == "Relu Neg");
  const model shapes =
      with_input_type(tensor_shape(field(1, from_hex("0802"))) + tensor_shape(field(1, from_hex("0803"))));
  CHECK(shapes.main.inputs[0].type.dims->size() == 2);
  const model parts =
      from_wire(field(7, field(1, field(5, field(1, "t") + field(5, from_hex("1007")) + field(5, from_hex("3805"))))));
  CHECK(*elements_of<std::int64_t>(*parts.main.nodes[0].attributes.get<tensor>("t")) == std::vector<std::int64_t>{5});
}

TEST_CASE("the last member of a oneof counts") {
  const auto dim_of = [](const std::string& members) {
    return with_input_type(tensor_shape(field(1, members))).main.inputs[0].type.dims->at(0);
  };
  CHECK(!dim_of(from_hex("0802") + field(2, "n")).size);
  CHECK(!dim_of(field(2, "n") + from_hex("0802")).name);
  const value_type type = with_input_type(tensor_shape("") + field(2, field(4, ""))).main.inputs[0].type;
  CHECK((type.kind == value_kind::sequence && !type.dims && type.type == dtype::undefined));
}

TEST_CASE("of several values in an attribute, its type chooses one") {
  const std::string spare_float = from_hex("150000803f");
  const model source =
      from_wire(field(7, field(1, field(5, field(1, "axis") + from_hex("1803") + spare_float + from_hex("a00102")))));
  CHECK(*source.main.nodes[0].attributes.get<std::int64_t>("axis") == 3);
  CHECK(carries(source, spare_float));
}

TEST_CASE("an over-long tag is read as a short one") {
  const model source = from_wire(field(7, field(5, from_hex("0801 1001 a500 00000040"))));
  CHECK(*elements_of<float>(source.main.initializers[0].data) == std::vector<float>{2});
}

TEST_CASE("unknown fields are carried wherever they are") {
  const std::string group = from_hex("9b06 0801 a306 a406 9c06"), number = from_hex("980607"),
                    reserved = from_hex("c0a30907");
  for (const std::string& unknown : {group, number, reserved}) {
    CHECK(carries(from_wire(field(7, unknown)), unknown));
    CHECK(carries(with_input_type(tensor_shape(unknown)), unknown));
    const model noted = from_wire(field(7, "") + field(14, field(1, "key") + unknown + field(2, "text")));
    CHECK(carries(noted, unknown));
    CHECK(from_wire(*write_onnx(noted)).metadata == text_pairs{{"key", "text"}});
  }
  CHECK(!read_onnx(blob(field(7, from_hex("9b06 a406")))));
  CHECK(!read_onnx(blob(field(7, from_hex("9b06")))));
}

TEST_CASE("numbers that are too wide for their type are cut down, and written back as they were") {
  const std::string minus_two = from_hex("28 feffffffffffffffff01");
  const model source = from_wire(field(7, field(5, from_hex("0802 1016") + minus_two)));  // two int4
  CHECK(source.main.initializers[0].data.data.view() == "\xfe");
  CHECK(carries(source, minus_two));
  CHECK(from_wire(*write_onnx(source)).main.initializers[0].data.data.size() == 1);
}
