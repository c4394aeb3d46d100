#include <doctest/doctest.h>
#include <graft/serial/attributes.hpp>
#include "support/random.hpp"
#include "support/scratch.hpp"
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

namespace {
struct span_of_rows {
  std::int64_t first, last;
};

std::string wire_of(const attribute_value& value) { return *attribute_to_wire(value); }

void check_both_forms(const attribute_value& value) {
  const result<attribute> from_wire = attribute_from_wire("a", blob(wire_of(value)));
  const result<attribute> from_json = attribute_from_json(json::parse(attribute_to_json({"a", value})->dump()));
  for (const result<attribute>* read : {&from_wire, &from_json}) {
    REQUIRE_MESSAGE(*read, read->error().message);
    CHECK((*read)->value.kind() == value.kind());
    CHECK(wire_of((*read)->value) == wire_of(value));
  }
}

attribute_value random_value(dice& d, int depth) {
  const auto real = [&] { return std::bit_cast<float>(static_cast<std::uint32_t>(d.bits())); };
  const auto text = [&] {
    return std::string(make_scalar(static_cast<std::int64_t>(d.bits())).data.view().substr(to_index(d.between(0, 8))));
  };
  attribute_list inner;
  for (std::int64_t k = depth > 0 ? d.between(0, 3) : 0; k > 0; --k) inner.set(text(), random_value(d, depth - 1));
  switch (d.between(0, 9)) {
    case 0: return static_cast<std::int64_t>(d.bits());
    case 1: return real();
    case 2: return std::vector<std::string>{text(), text()};
    case 3: return std::vector<std::vector<float>>{{real()}, {}, {real(), real()}};
    case 4: return blob(text());
    case 5: return make_vector<float>({real(), real()});
    case 6:
      return std::vector<descriptor>{
          {dtype::int4, std::vector<std::int64_t>{-1, 0}, text(), inner, {"s0", "(2 * s0)"}}};
    case 7: return graph{.name = text(), .attributes = inner};
    default: return named_attributes{text(), inner};
  }
}
}  // namespace

template <> struct graft::serializer<span_of_rows> {
  static constexpr std::string_view name = "test.rows";
  static attribute_list save(const span_of_rows& rows) { return {{"first", rows.first}, {"last", rows.last}}; }
  static result<span_of_rows> load(const attribute_list& saved) {
    return span_of_rows{*saved.get<std::int64_t>("first"), *saved.get<std::int64_t>("last")};
  }
};

TEST_CASE("each of the 22 types has the bytes that GE's AttrDef prescribes") {
  const descriptor port{dtype::float16, std::vector<std::int64_t>{2}, "ND"};
  const std::string port_bytes = "1002 1a030a0102 22024e44", tensor_bytes = "0a08 1004 1a00 22024e44 120107",
                    named_bytes = "0a016e 1207 0a016b 12021801";
  const tensor scalar = make_scalar(std::uint8_t{7});
  const graph empty{.name = "g"};
  const named_attributes named{"n", {{"k", 1}}};
  const std::vector<std::pair<attribute_value, std::string>> cases{
      {false, "2800"},
      {-1, "18ffffffffffffffffff01"},
      {1.0F, "250000803f"},
      {"ab", "12026162"},
      {blob("a"), "3a0161"},
      {dtype::int64, "7809"},
      {port, "5a0b" + port_bytes},
      {scalar, "620d" + tensor_bytes},
      {empty, "6a03 0a0167"},
      {named, "520c" + named_bytes},
      {std::vector<bool>{true, false}, "0a07 2a020100 a00104"},
      {std::vector<std::int64_t>{1, 300}, "0a08 1a0301ac02 a00102"},
      {std::vector<float>{2}, "0a09 220400000040 a00103"},
      {std::vector<std::string>{"a", ""}, "0a08 120161 1200 a00101"},
      {std::vector<blob>{blob("a")}, "0a06 3a0161 a00105"},
      {std::vector<dtype>{dtype::boolean}, "0a06 62010c a0010a"},
      {std::vector<descriptor>{port}, "0a10 420b" + port_bytes + "a00106"},
      {std::vector<tensor>{scalar}, "0a12 4a0d" + tensor_bytes + "a00107"},
      {std::vector<graph>{empty}, "0a08 52030a0167 a00108"},
      {std::vector<named_attributes>{named}, "0a11 5a0c" + named_bytes + "a00109"},
      {std::vector<std::vector<std::int64_t>>{{1}, {}}, "7207 0a030a0101 0a00"},
      {std::vector<std::vector<float>>{{2}}, "820108 0a060a0400000040"}};
  REQUIRE(cases.size() == 22);
  for (const auto& one : cases) {
    INFO(one.second);
    CHECK(wire_of(one.first) == from_hex(one.second));
    check_both_forms(one.first);
  }
}

TEST_CASE("nothing is lost at the edges") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK(wire_of(std::vector<std::int64_t>()) == from_hex("0a03a00102"));
  for (const attribute_value& value : std::vector<attribute_value>{
           std::vector<std::string>(), std::vector<graph>(), std::vector<std::vector<std::int64_t>>(), "", "\xff\xfe",
           std::vector<std::int64_t>{int64_min, int64_max},
           std::vector<float>{-0.0F, infinity, -infinity, std::nanf(""), -std::nanf("7"),
                              std::numeric_limits<float>::max(), 1e-45F}})
    check_both_forms(value);
}

TEST_CASE("random nested values survive both forms") {
  dice d(7);
  for (int round = 0; round < 400; ++round) check_both_forms(random_value(d, 3));
}

TEST_CASE("an unknown case names itself and its attribute, and an untyped list stays untyped") {
  CHECK(attribute_from_wire("shape", blob(from_hex("8a010178"))).error().message ==
        "at byte 0: attribute 'shape' has the unknown case 17");
  CHECK(contains(attribute_from_wire("a", blob(from_hex("0a03a0010b"))).error().message, "unknown list type 11"));
  const attribute untyped = *attribute_from_wire("a", blob(from_hex("0a03120178")));
  CHECK(untyped.spelling == attribute_spelling::untyped);
  CHECK(*untyped.value.get<std::vector<std::string>>() == std::vector<std::string>{"x"});
}

TEST_CASE("a user's type is stored as named attributes, alone or in a list") {
  const attribute_list saved{*attribute_from_wire("one", blob(wire_of(to_attribute(span_of_rows{2, 5})))),
                             {"many", to_attribute(std::vector<span_of_rows>{{1, 2}, {3, 4}})},
                             {"other", named_attributes{"x"}}};
  CHECK(get_attribute<span_of_rows>(saved, "one")->last == 5);
  CHECK(get_attribute<std::vector<span_of_rows>>(saved, "many")->at(1).first == 3);
  CHECK(get_attribute<span_of_rows>(saved, "other").error().message == "expected a test.rows, found a x");
  CHECK(get_attribute<float>(saved, "none").error().message == "expected attribute 'none' to be float, found none");
}

TEST_CASE("attributes nested past the limit are refused") {
  named_attributes deep;
  for (std::size_t k = 0; k < limits::nesting + 2; ++k) deep = {"", {{"inner", deep}}};
  CHECK(contains(attribute_from_wire("a", blob(wire_of(deep))).error().message, "nested more than 64 deep"));
}
