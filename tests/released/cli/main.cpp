// The graft command: its arguments, and its exit status.
#include <CLI/CLI.hpp>
#include <charconv>
#include <graft/version.hpp>
#include "commands.hpp"

namespace {
std::optional<std::int64_t> number(std::string_view text) {
  std::int64_t value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  return parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return std::string(first == std::string_view::npos ? std::string_view()
                                                     : text.substr(first, text.find_last_not_of(' ') + 1 - first));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> out;
  for (std::size_t begin = 0; !text.empty() && begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    out.push_back(trimmed(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return out;
}

/// CLI11 puts the option's name in front.
[[noreturn]] void misuse(const char* expected, const std::string& found) {
  throw CLI::ValidationError(graft::concat({"expected ", expected, ", found ", graft::quote(found)}));
}

void add_input(graft::inference_options& sizes, const std::string& text) {
  constexpr const char* form = "NAME=D,D,... where each D is a size or a name";
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos) misuse(form, text);
  std::vector<graft::dimension> dims;
  for (const std::string& dim : split(std::string_view(text).substr(equals + 1), ',')) {
    if (dim.empty() ||
        (!(number(dim) >= -1) && dim != "?" && std::isalpha(static_cast<unsigned char>(dim[0])) == 0 && dim[0] != '_'))
      misuse(form, text);
    dims.push_back(number(dim) ? graft::dimension(*number(dim)) : graft::dimension(dim));
  }
  if (!sizes.inputs.emplace(text.substr(0, equals), dims).second) misuse("each input once", text);
}

void add_binding(graft::inference_options& sizes, const std::string& text) {
  const std::size_t equals = text.rfind('=');
  const std::optional<std::int64_t> size =
      equals == std::string::npos ? std::nullopt : number(trimmed(std::string_view(text).substr(equals + 1)));
  if (!(size >= 0)) misuse("SYMBOL=N with a size N", text);
  if (sizes.sizes.emplace(trimmed(std::string_view(text).substr(0, equals)), *size).first->second != *size)
    misuse("one size for each symbol", text);
}

class command_line {
 public:
  command_line() {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", graft::version);
    add_queries();
    add_rewrites();
    add("ops", "List every operator and the traits it has", cli::ops);
  }

  int run(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& fault) {
      return app_.exit(fault) == 0 ? 0 : 2;
    }
    cli::prepare_heap(asked_);
    const cli::report printed = chosen_(asked_);
    if (printed && std::fwrite(printed->data(), 1, printed->size(), stdout) == printed->size() &&
        std::fflush(stdout) == 0)
      return 0;
    (void)std::fputs(
        graft::concat({"graft: ", printed ? "cannot write to standard output" : printed.error().message, "\n"}).c_str(),
        stderr);
    return 1;
  }

 private:
  using command = cli::report (*)(const cli::request&);

  CLI::App& add(const char* name, const char* summary, command action) {
    CLI::App& added = *app_.add_subcommand(name, summary);
    added.add_flag("--json", asked_.as_json, "Print one JSON document");
    added.callback([this, action] { chosen_ = action; });
    return added;
  }

  CLI::App& add_with_model(const char* name, const char* summary, command action) {
    CLI::App& added = add(name, summary, action);
    const auto repeatable = [&](const char* option, const char* form, const char* help,
                                void (*take)(graft::inference_options&, const std::string&)) {
      added.add_option(option)->description(help)->type_name(form)->take_all()->each(
          [this, take](const std::string& text) { take(asked_.sizes, text); });
    };
    added.add_option("MODEL", asked_.model, "An .onnx, .air, .om or .json file")->required();
    repeatable("--input", "NAME=D,D,...", "The dims of an input, as numbers or names", add_input);
    repeatable("--bind", "SYMBOL=N", "The size of a named dim", add_binding);
    repeatable("--assume", "CONDITION", "A fact about the sizes, such as 'height % 32 == 0'",
               [](graft::inference_options& sizes, const std::string& text) { sizes.assumptions.push_back(text); });
    return added;
  }

  CLI::App& add_with_output(const char* name, const char* summary, command action) {
    CLI::App& added = add_with_model(name, summary, action);
    added.add_option("-o,--output", asked_.output, "An .onnx, .air, .json or .dot file")->required();
    return added;
  }

  void add_queries() {
    CLI::App& infer = add_with_model("infer", "Infer shapes and guards as formulas in the input sizes", cli::infer);
    infer.add_flag("--all", asked_.all, "List every value");
    infer.add_option("--why", asked_.why, "Say where knowledge of a value was lost")->type_name("VALUE");
    infer.add_option("-o,--output", asked_.output, "Write the model with its shapes");

    CLI::App& slice = add_with_model("slice", "Find the part of each input that a part of a value needs", cli::slice);
    CLI::App& question = *slice.add_option_group("question")->require_option(1);
    CLI::Option* value = question.add_option("--value", asked_.value, "The value");
    question.add_option("--node", asked_.node, "List the axes of this node instead");
    value->needs(slice.add_option("--axis", asked_.axis, "The axis of the value"));
    value->needs(slice.add_option("--range", asked_.range, "Half-open; either end may be a formula")
                     ->type_name("B:E")
                     ->each([](const std::string& text) {
                       if (text.find(':') == std::string::npos) misuse("B:E", text);
                     }));
  }

  void add_rewrites() {
    CLI::App& tile = *add_with_output("tile", "Rewrite a model to run piece by piece", cli::tile)
                          .add_option_group("plan")
                          ->require_option(1, 2);
    tile.add_option("--max-memory", asked_.max_memory, "The most bytes of intermediate tensors")
        ->type_name("BYTES")
        ->each([](const std::string& text) {
          if (!(number(text) >= 0)) misuse("a whole number of bytes", text);
        });
    tile.add_option("--tiles")->description("A fixed grid")->type_name("RxC")->each([this](const std::string& text) {
      const std::vector<std::string> counts = split(text, 'x');
      if (counts.size() != 2 || !(number(counts[0]) >= 1) || !(number(counts[1]) >= 1))
        misuse("rows and columns, such as 4x4", text);
      asked_.tiles = {*number(counts[0]), *number(counts[1])};
    });

    add_with_output("simplify", "Fold what shapes and constants decide", cli::simplify)
        .add_option(
            "--fold-weights", asked_.fold_weights,
            "Whether to fold into weights, which changes roundings; auto spares what feeds a Sigmoid or Exp output")
        ->check(CLI::IsMember({"auto", "always", "never"}));

    CLI::App& lower = add_with_output("lower", "Change the dialect", cli::lower);
    lower.add_option("--to", asked_.target, "The dialect; the default is ge")->check(CLI::IsMember({"ge", "onnx"}));
    lower.add_flag("--keep-calls", asked_.keep_calls, "Leave a PartitionedCall for each node that expands");

    add_with_output("convert", "Change the file format", cli::convert)
        .add_flag("--embed-weights", asked_.embed_weights, "Put the weights of an .om into its Consts");
  }

  CLI::App app_{"graft: symbolic shapes, slices and lowering for ONNX and GE models", "graft"};
  cli::request asked_;
  command chosen_ = nullptr;
};
}  // namespace

int main(int count, char** words) {
  try {
    return command_line().run(count, words);
  } catch (const std::bad_alloc&) {
    (void)std::fputs("graft: out of memory\n", stderr);
  } catch (const std::exception& fault) {
    (void)std::fprintf(stderr, "graft: %s\n", fault.what());
  }
  return 1;
}
