#include <doctest/doctest.h>
#include <graft/formats/model_file.hpp>
#include <graft/lower/lower.hpp>
#include <nlohmann/json.hpp>
#include "support/scratch.hpp"
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
constexpr const char* stored_files = GRAFT_SOURCE "/tests/formats/stored/";

model with_weight(std::size_t count) {
  model out = parse_model("x: float32[1]; y = Add(x, 1.0)");
  out.main.initializers[0].data = make_vector(std::vector<float>(count, 3));
  return out;
}

std::string json_fault(std::string_view graph_members) {
  return read_json(concat({R"({"graft": 1, "dialect": "onnx", "graph": {)", graph_members, "}}"})).error().message;
}

/// An `.om` of one graph and its weights.
std::string compiled(const std::string& definition, const std::string& weights) {
  const auto word = [](std::size_t value) {
    return std::string(make_scalar(static_cast<std::int32_t>(value)).data.view());
  };
  const std::string body = word(2) + word(1) + word(0) + word(weights.size()) + word(0) + word(weights.size()) +
                           word(definition.size()) + weights + definition;
  return std::string(256, '\0').replace(0, 4, "IMOD").replace(76, 4, word(body.size())) + body;
}
}  // namespace

TEST_CASE("the files that version 0.1 wrote still open") {
  for (const char* name : {"0.1.onnx", "0.1.json", "0.1.air", "0.1.ge.json"}) {
    const result<model> read = load_model(std::string(stored_files) + name);
    REQUIRE_MESSAGE(read, read.error().message);
    CHECK(outcome(*read) == "float32[2*batch, 2] if width == 3");
  }
  CHECK(write_dot(*load_model(std::string(stored_files) + "0.1.onnx")) ==
        map_file(std::string(stored_files) + "0.1.dot")->view());
}

TEST_CASE("every field of an ONNX file comes back, directly and through JSON") {
  const model read = *load_model(std::string(stored_files) + "every_field.onnx");
  const std::string bytes = *write_onnx(read);
  CHECK(bytes == map_file(std::string(stored_files) + "every_field.onnx")->view());
  CHECK(*write_onnx(*read_json(*write_json(read))) == bytes);
  CHECK(*elements_of<std::int64_t>(read.main.initializers.at(0).data) == std::vector<std::int64_t>{-1, 2});
  CHECK(read.functions.at(0).body.nodes.at(0).attributes.get<attribute_reference>("alpha")->name == "slope");
}

TEST_CASE("control edges, their order and unknown fields of a GE file are kept") {
  // One graph: Data "a", and Relu "b" with the edges a:-1 and a:0 and the field 22.
  const std::string bytes = from_hex(
      "3a2d 320c 0a0161 120444617461 920200 321d 0a0162 120452656c75 2a04613a2d31 2a03613a30 b00107 8a0200 920200");
  const result<model> read = read_air(blob(bytes));
  REQUIRE_MESSAGE(read, read.error().message);
  CHECK(read->main.nodes.at(1).ge->control_inputs == std::vector<std::string>{"a"});
  CHECK(*write_air(*read_json(*write_json(*read))) == bytes);
  CHECK(contains(write_dot(*read), "n0 -> n1 [style=dashed]"));
  CHECK(contains(read_air(blob(std::string(bytes).replace(35, 1, "z"))).error().message,
                 "an edge from 'z:0', which does not exist"));
}

TEST_CASE("a GE file that is written in several parts reads back whole") {
  graph_builder g;
  value_id x = g.input("x", dtype::float32, {"n", 1});
  for (int k = 0; k < 400; ++k) {
    const std::int64_t width = k % 100 == 50 ? 20'000 : 1;  // some weights are a part of their own
    const tensor weight = make_tensor({width}, std::vector<float>(to_index(width), static_cast<float>(k)));
    x = g.add("Add", {x, g.constant(weight, concat({"w", k}))});
  }
  g.output(x);
  const model made = lower(std::move(g).finish(21), *tools().rules, *tools().lowerings)->model;
  REQUIRE(write_air_parts(made)->size() > 10);
  const model read = *read_air(blob(*write_air(made)));
  REQUIRE(read.main.nodes.size() == made.main.nodes.size());
  for (std::size_t k = 0; k < made.main.nodes.size(); ++k) {
    const node &before = made.main.nodes[k], &after = read.main.nodes[k];
    CHECK(after.name == before.name);
    if (const auto* weight = before.attributes.get<tensor>("value"))
      CHECK(*elements_of<float>(*after.attributes.get<tensor>("value")) == *elements_of<float>(*weight));
    if (!before.outputs.empty())
      CHECK(read.main.values.name(after.outputs[0]) == made.main.values.name(before.outputs[0]));
  }
}

TEST_CASE("an .om gives its graph as it is stored, or with its weights and attribute names") {
  model source =
      lower(parse_model("x: float32[1]; y = Add(x, 1.0)"), driver::builtin_rules(), *tools().lowerings)->model;
  source.attributes = {{"om_compress_version", 1}, {"attr_name_enum", std::vector<std::string>{"value"}}};
  const descriptor place{.rest = residue(from_hex("5804 900104"))};  // weight_size 4, data_offset 4
  source.main.nodes.at(1).attributes = {
      {std::string("\0\1", 2), tensor{.type = dtype::float32, .ge = std::make_shared<const descriptor>(place)}}};
  const std::string definition = *write_air(source),
                    file = compiled(definition, std::string(make_vector<float>({0, 5}).data.view()));
  CHECK(*write_air(*read_om(blob(file), om_contents::as_stored)) == definition);
  CHECK(*elements_of<float>(*read_om(blob(file))->main.nodes.at(1).attributes.get<tensor>("value")) ==
        std::vector<float>{5});
  for (std::size_t size = 0; size < file.size(); size += 7)
    CHECK(read_om(blob(file.substr(0, size))).error().message.starts_with("at byte "));
}

TEST_CASE("a truncated or too deeply nested file is refused with a position") {
  const std::string bytes = *write_onnx(with_weight(100));
  CHECK(read_onnx(blob(bytes.substr(0, 200))).error().message ==
        "at byte 2: a field runs past the end; the file is truncated or damaged");
  model deep;
  for (std::size_t k = 0; k <= limits::nesting; ++k)
    deep.main = {.name = {}, .nodes = {{"If", {}, {}, {{"then_branch", deep.main}}}}};
  CHECK(contains(read_onnx(blob(*write_onnx(deep))).error().message, "nested more than 64 deep"));
  CHECK(contains(read_json(std::string(100'000, '[')).error().message, "nested more than 512 deep"));
}

TEST_CASE("JSON errors give the path") {
  CHECK(json_fault(R"("nodes": [{"type": 3}])") == "at /graph/nodes/0/type: expected a string, found 3");
  CHECK(json_fault(R"("nodes": [{"type": "A", "input": []}])") == "at /graph/nodes/0: unexpected member 'input'");
  CHECK(json_fault(R"("name": "a", "name": "b")") == "under /graph: the member 'name' is given twice");
  CHECK(contains(
      json_fault(R"("initializers": [{"name": "w", "tensor": {"dtype": "int8", "dims": [1], "values": [200]}}])"),
      "/values/0: 200 does not fit into int8"));
  CHECK(contains(json_fault(R"("initializers": [{"name": "w", "tensor": {"dtype": "int8", "dims": [1]}}])"),
                 "expected the tensor's 'values'"));
  CHECK(contains(json_fault("\n\"name\" 1"), "line 2"));
  CHECK(contains(read_json(R"({"graft": 2})").error().message, "a newer graft may read it"));
}

TEST_CASE("JSON reads the same with a byte-order mark, CRLF and its members in another order") {
  const std::string text = *write_json(with_weight(3));
  std::string saved = "\xef\xbb\xbf";
  for (const char letter : nlohmann::json::parse(text).dump(1))
    saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  CHECK(*write_json(*read_json(saved)) == text);
  CHECK(*write_json(*read_json(saved.replace(saved.find(": 26"), 4, ": 26.0"))) == text);
}

TEST_CASE("weights that do not fit go to external files, and follow their model into another folder") {
  const scratch first, second;
  const model onnx_model = with_weight(2000),
              ge_model = lower(onnx_model, driver::builtin_rules(), *tools().lowerings)->model;
  for (const std::string name : {"m.onnx", "m.air", "m.json"}) {
    REQUIRE(save_model(name == "m.air" ? ge_model : onnx_model, first / name, {.most_inline_bytes = 100}));
    CHECK(first.read(name).size() < 2000);
    REQUIRE(save_model(*load_model(first / name), second / name));
    model moved = *load_model(second / name);
    std::vector<float> weights;
    edit_tensors(moved, [&](tensor& data) { weights = *elements_of<float>(data); });
    CHECK(weights == std::vector<float>(2000, 3));
  }
}

TEST_CASE("saving leaves large weights as they are, in memory and in a mapped file") {
  const scratch folder;
  const model made = with_weight(100'000);
  REQUIRE(save_model(made, folder / "m.onnx"));
  const model mapped = *load_model(folder / "m.onnx");
  REQUIRE(save_model(mapped, folder / "copy.onnx"));
  REQUIRE(save_model(with_weight(1), folder / "m.onnx"));
  for (const model* saved : {&made, &mapped})
    CHECK(*elements_of<float>(saved->main.initializers.at(0).data) == std::vector<float>(100'000, 3));
}

TEST_CASE("a model whose tensors are detached needs its files no longer") {
  model loaded;
  {
    const scratch folder;
    REQUIRE(save_model(with_weight(2000), folder / "m.onnx", {.most_inline_bytes = 100}));
    loaded = *load_model(folder / "m.onnx");
    REQUIRE(loaded.main.initializers.at(0).data.storage == tensor_storage::external);
    REQUIRE(detach_tensors(loaded));
  }
  CHECK(loaded.main.initializers.at(0).data.external.empty());
  CHECK(*elements_of<float>(loaded.main.initializers.at(0).data) == std::vector<float>(2000, 3));
}

TEST_CASE("external data is read only from inside the model's folder") {
  const scratch outside, inside;
  outside.write("secret", "12345678");
  inside.write("own", "12345678");
  std::filesystem::create_symlink(outside / "secret", inside / "link");
  const auto fetch = [&](const std::string& location, const std::string& offset) {
    return folder_source::beside(inside / "m.onnx")->load({.external = {{"location", location}, {"offset", offset}}});
  };
  CHECK(fetch("own", "6")->view() == "78");
  CHECK(contains(fetch("own", "9").error().message, "runs past the end"));
  for (const std::string& location : {std::string("link"), (outside / "secret").native(),
                                      (outside / "secret").lexically_relative(inside / "").native()})
    CHECK(contains(fetch(location, "0").error().message, "outside the model's folder"));
}

TEST_CASE("a failed write leaves the old file and nothing else") {
  const scratch folder;
  folder.write("m.air", "old");
  CHECK(!save_model(with_weight(1), folder / "m.air"));
  CHECK(!save_model(with_weight(1), folder / "missing/m.onnx"));
  CHECK(folder.read("m.air") == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder / ""), {}) == 1);
}

TEST_CASE("names stay text in DOT") {
  model source = with_weight(1);
  source.main.nodes[0].name = "a\"]; \\N &lt;\n";
  CHECK(contains(write_dot(source), R"(label="Add\na\"]; \\N &amp;lt;\\x0a")"));
}
