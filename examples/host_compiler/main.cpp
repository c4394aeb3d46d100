// The command `graft-cc`, which compiles a model to C.
#include <charconv>
#include <cstdio>
#include <graft/driver/analysed_model.hpp>
#include <graft/formats/file.hpp>
#include <graft/formats/source_files.hpp>
#include "compile.hpp"

namespace {
using graft::error_kind, graft::failure, graft::quote, graft::result;
namespace fs = std::filesystem;

constexpr const char* usage =
    "usage: graft-cc MODEL -o DIR/NAME.c [--bind SYMBOL=N]... [--assume CONDITION]...\n"
    "Compiles an ONNX model to C for all its sizes. It also writes DIR/NAME.h and DIR/NAME.weights.\n";

struct request {
  fs::path model, output;
  graft::inference_options sizes;
};

result<> bind(request& asked, std::string_view pairs) {
  for (std::size_t end = 0; !pairs.empty(); pairs.remove_prefix(std::min(end, pairs.size() - 1) + 1)) {
    const std::string_view pair = pairs.substr(0, end = pairs.find(','));
    const std::string_view name = pair.substr(0, pair.find('=')),
                           digits = pair.substr(std::min(name.size() + 1, pair.size()));
    const auto [stop, fault] = std::from_chars(digits.begin(), digits.end(), asked.sizes.sizes[std::string(name)]);
    if (fault != std::errc() || stop != digits.end()) return failure({"expected SYMBOL=N, found ", quote(pair)});
  }
  return {};
}

result<request> read_request(std::span<const char* const> words) {
  request asked;
  for (std::size_t k = 0; k < words.size(); ++k) {
    std::string_view word = words[k], value;
    if (!word.starts_with('-') && asked.model.empty()) {
      asked.model = word;
      continue;
    }
    if (const std::size_t sign = word.find('='); word.starts_with("--") && sign != std::string_view::npos) {
      value = word.substr(sign + 1);
      word = word.substr(0, sign);
    } else if (k + 1 < words.size()) {
      value = words[++k];
    }
    if (word != "-o" && word != "--output" && word != "--bind" && word != "--assume")
      return failure({"did not expect ", quote(word)});
    if (value.empty()) return failure({"expected a value after ", word});
    if (word == "--assume") asked.sizes.assumptions.emplace_back(value);
    if (word == "-o" || word == "--output") asked.output = value;
    if (const result<> bound = word == "--bind" ? bind(asked, value) : result<>(); !bound) return bound.error();
  }
  if (asked.model.empty() || asked.output.extension() != ".c")
    return failure({"expected a model, and a .c file to write"});
  if (const std::string name = asked.output.filename().string();
      name != graft::printable(name) || name.find_first_of("\"\\?") != std::string::npos)
    return failure({"C cannot include a header that is named as ", quote(name), " is"});
  return asked;
}

/// All three files, or none.
result<> save(const request& asked, const graft::model& source, const host::compiled& made) {
  graft::source_files spared = graft::files_of(source);
  spared.data.insert(asked.model);
  graft::staged_files files(fs::status(asked.model).permissions() | fs::perms::owner_write, nullptr);
  for (const auto& [extension, bytes] :
       {std::pair(".c", &made.files.source), {".h", &made.files.header}, {".weights", &made.weights}}) {
    const fs::path path = fs::path(asked.output).replace_extension(extension);
    std::error_code missing;
    if (std::ranges::any_of(spared.data, [&](const fs::path& file) { return equivalent(file, path, missing); }))
      return failure({"cannot write ", quote(path.string()), ": the model is read from it"});
    if (result<> written = files.append(path, *bytes); !written) return written;
  }
  return files.commit();
}

result<> run(const request& asked) {
  const result<graft::model> source = graft::driver::model_source(asked.model).with_fixed_initializers().load();
  if (!source) return source.error();
  const result<host::compiled> made = host::compile(*source, asked.sizes, asked.output.stem().string());
  if (!made) return made.error();
  for (const std::string& warning : made->warnings)
    (void)std::fprintf(stderr, "graft-cc: warning: %s\n", warning.c_str());
  if (result<> saved = save(asked, *source, *made); !saved) return saved;
  std::printf("%zu loop nests in %zu functions, %zu bytes of weights\n", made->nests, made->files.functions,
              made->weights.size());
  return {};
}

}  // namespace

int main(int count, char** words) {
  const std::span<const char* const> given(words + 1, words + count);
  if (std::ranges::any_of(given, [](std::string_view word) { return word == "--help" || word == "-h"; })) {
    (void)std::fputs(usage, stdout);
    return 0;
  }
  const result<request> asked = read_request(given);
  const result<> done = asked ? run(*asked) : asked.error();
  if (!done) (void)std::fprintf(stderr, "graft-cc: %s\n%s", done.error().message.c_str(), asked ? "" : usage);
  return done ? 0 : asked ? 1 : 2;
}
