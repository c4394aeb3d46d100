// Saving never damages a source, and replaces a model together with its data.
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <csignal>
#include <graft/driver/cost.hpp>
#include <graft/driver/verbs.hpp>
#include <graft/formats/external.hpp>
#include "support/scratch.hpp"
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;
namespace fs = std::filesystem;

namespace {

model weighted(float weight) {
  model out = parse_model("x: float32[1]; y = Add(x, 1.0)");
  out.main.initializers[0].data = make_vector(std::vector<float>(300, weight));
  return out;
}

float weight_in(const fs::path& file) {
  const result<std::vector<float>> elements = elements_of<float>(load_model(file)->main.initializers.at(0).data);
  REQUIRE_MESSAGE(elements, elements.error().message);
  return elements->back();
}

/// A folder with `m.onnx` and `m.onnx.data`.
struct stored_pair : scratch {
  stored_pair() { REQUIRE(save_model(weighted(3), *this / "m.onnx", {.most_inline_bytes = 0})); }
  [[nodiscard]] bool copy_to(const fs::path& output) const {
    return static_cast<bool>(driver::convert(tools(), {.source = *this / "m.onnx", .output = output}));
  }
  [[nodiscard]] auto files() const { return std::distance(fs::directory_iterator(*this / ""), {}); }
};

}  // namespace

TEST_CASE("no link makes a save damage its source") {
  const stored_pair source;
  const scratch other;
  fs::create_symlink(source / "m.onnx", other / "model.onnx");
  fs::create_symlink(source / "m.onnx.data", other / "data.onnx");
  fs::create_symlink(source / "m.onnx.data", other / "out.onnx.data");
  CHECK(!source.copy_to(other / "model.onnx"));
  CHECK(!source.copy_to(other / "data.onnx"));
  CHECK(source.copy_to(other / "out.onnx"));
  CHECK(fs::is_symlink(other / "out.onnx.data"));
  CHECK(fs::is_regular_file(other / "out.onnx.1.data"));
  CHECK(weight_in(other / "out.onnx") == 3);
  CHECK(source.copy_to(source / "m.onnx"));
  CHECK(weight_in(source / "m.onnx") == 3);
}

TEST_CASE("an output is written through a link, unless its data would be left behind") {
  const stored_pair source;
  const scratch links, store;
  fs::create_symlink(store / "new.onnx", links / "out.onnx");
  CHECK(!source.copy_to(links / "out.onnx"));
  REQUIRE(save_model(weighted(5), links / "out.onnx"));
  CHECK(weight_in(store / "new.onnx") == 5);
}

TEST_CASE("a data file is never replaced, since any model may refer to it") {
  const stored_pair folder;
  fs::rename(folder / "m.onnx", folder / "old.onnx");
  std::vector<std::string> warnings;
  const save_options options{.most_inline_bytes = 0, .warnings = &warnings};
  REQUIRE(save_model(weighted(3), folder / "m.onnx", options));
  CHECK((folder.files() == 3 && warnings.empty()));
  for (int times = 0; times < 2; ++times) REQUIRE(save_model(weighted(5), folder / "m.onnx", options));
  CHECK(folder.files() == 4);
  CHECK(contains(warnings.at(0), "m.onnx.1.data"));
  CHECK(weight_in(folder / "old.onnx") == 3);
  CHECK(weight_in(folder / "m.onnx") == 5);
}

TEST_CASE("a plot is not written through a link to the source") {
  const scratch folder;
  REQUIRE(save_model(parse_model("x: float32[300]; y = Relu(x)"), folder / "m.onnx"));
  fs::create_symlink(folder / "m.onnx", folder / "plot.svg");
  CHECK(!driver::cost(tools(), {.source = folder / "m.onnx", .output = folder / "plot.svg"}));
  CHECK(load_model(folder / "m.onnx"));
  CHECK(driver::cost(tools(), {.source = folder / "m.onnx", .output = folder / "other.svg"}));
}

TEST_CASE("if the second file cannot take its place, the first gives up its own") {
  const stored_pair folder;
  {
    staged_files files;
    REQUIRE(files.append(folder / "m.onnx.data", "new"));
    REQUIRE(files.append(folder / "blocked", "new"));
    fs::create_directory(folder / "blocked");
    CHECK(!files.commit());
  }
  CHECK(weight_in(folder / "m.onnx") == 3);
  CHECK(folder.files() == 3);
}

TEST_CASE("an interrupt ends the process, but leaves the old files and no others") {
  struct : progress_monitor {
    bool goes_on(std::string_view, std::size_t, std::size_t) override { return std::raise(SIGTERM) == 0; }
  } interrupter;
  const stored_pair folder;
  const pid_t child = ::fork();
  if (child == 0) {
    (void)std::signal(SIGTERM, SIG_DFL);
    (void)save_model(weighted(5), folder / "m.onnx", {.most_inline_bytes = 0, .monitor = &interrupter});
    std::_Exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM));
  CHECK(weight_in(folder / "m.onnx") == 3);
  CHECK(folder.files() == 2);
}

TEST_CASE("a copy of weights is no more readable than they are") {
  const stored_pair source;
  const scratch other;
  fs::permissions(source / "m.onnx.data", fs::perms{0600});
  REQUIRE(source.copy_to(other / "m.onnx"));
  CHECK(fs::status(other / "m.onnx.data").permissions() == fs::perms{0600});
}

TEST_CASE("external data without a length is as long as its shape says") {
  const scratch folder;
  folder.write("w", "abcdefgh");
  for (const text_pairs& place : {text_pairs{{"location", "w"}}, text_pairs{{"location", "w"}, {"length", "0"}}})
    CHECK(folder_source::beside(folder / "m.onnx")
              ->load({.type = dtype::uint8, .dims = {3}, .external = place})
              ->view() == "abc");
}

TEST_CASE("in a hub's cache, data may be a link to the blobs that the model is among") {
  const stored_pair cache;
  for (const char* name : {"blobs", "snapshot"}) fs::create_directory(cache / name);
  fs::copy(cache / "m.onnx", cache / "blobs/a");
  fs::copy(cache / "m.onnx.data", cache / "blobs/b");
  fs::create_symlink("../blobs/a", cache / "snapshot/m.onnx");
  fs::create_symlink("../blobs/b", cache / "snapshot/m.onnx.data");
  CHECK(weight_in(cache / "snapshot/m.onnx") == 3);
  REQUIRE(save_model(*load_model(cache / "snapshot/m.onnx"), cache / "snapshot/copy.onnx"));
  CHECK(weight_in(cache / "snapshot/copy.onnx") == 3);
  fs::remove(cache / "snapshot/m.onnx.data");
  fs::create_symlink("../m.onnx.data", cache / "snapshot/m.onnx.data");
  CHECK(!load_model(cache / "snapshot/m.onnx")->main.initializers.at(0).data.bytes());
}
