// What all verbs of the command share: their options, their input, and the printing of their reports.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <graft/driver/command.hpp>
#include <graft/driver/detail/arguments.hpp>
#include <graft/driver/detail/terminal.hpp>
#include <graft/driver/simplify.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/formats/air.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/ir/tensors.hpp>
#include <graft/support/os.hpp>
#include <graft/support/path.hpp>
#include <graft/version.hpp>
#include <iostream>
#include <sstream>

namespace graft::driver::detail {

class command_frame {
 public:
  [[nodiscard]] int run(int count, const char* const* words) {
    std::vector<std::string> verbs;
    for (const CLI::App* verb : app_.get_subcommands([](const CLI::App*) { return true; }))
      verbs.push_back(verb->get_name());
    if (count > 1 && words[1][0] != '-' && std::ranges::find(verbs, words[1]) == verbs.end()) {
      say({mistyped_verb(words[1], verbs)});
      return 2;
    }
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& fault) {
      return app_.exit(fault) == 0 ? 0 : 2;
    }
    expect_model();
    const result<> outcome = chosen_();
    if (!outcome) say({outcome.error().message});
    return outcome && !is_invalid_ ? 0 : 1;
  }

 protected:
  command_frame(const toolchain& tools, on_success then, const model_checker& checker)
      : tools_(tools), then_(then), checker_(checker) {
    app_.require_subcommand(1);
    app_.footer(
        "Examples:\n"
        "  graft infer model.onnx\n"
        "  graft simplify model.onnx --input pixels=1,3,224,224 -o simple.onnx\n"
        "  graft lower model.onnx -o model.air\n"
        "'graft VERB --help' has the options of a verb.");
    app_.set_version_flag("--version", version);
  }

  using action = std::function<result<>()>;

  /// A verb's command line, and the request that its options fill in.
  template <class Request> struct bound_verb {
    CLI::App& line;
    Request& asked;
  };

  [[nodiscard]] static error runs_no_model(const char* what) {
    return failure(error_kind::request, {what, " runs models, which only the command of the Python package does"});
  }

  [[nodiscard]] static blob standard_input() {
    graft::detail::os::use_for_bytes(stdin);
    std::ostringstream bytes;
    bytes << std::cin.rdbuf();
    return blob(std::move(bytes).str());
  }

  /// In place of a file, it keeps one model, with all its weights inside, for standard output. That gets it only once
  /// the verb has succeeded.
  [[nodiscard]] model_judge piping(model_judge check) {
    return [this, earlier = std::move(check)](model made) -> result<> {
      if (piped_) return failure(error_kind::request, {"standard output takes only one model"});
      result<> ready = earlier ? earlier(made) : result<>();
      if (ready) ready = detach_tensors(made);
      result<std::string> bytes = !ready                          ? ready.error()
                                  : made.dialect == dialect::onnx ? write_onnx(made)
                                                                  : write_air(made);
      if (!bytes) return bytes.error();
      piped_ = std::move(*bytes);
      return {};
    };
  }

  static result<> print(std::string_view bytes, std::FILE* to) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), to) == bytes.size() && std::fflush(to) == 0) return {};
    return failure(error_kind::file, {"cannot write to standard output"});
  }

  [[nodiscard]] model_source source() const {
    model_source out = model_ == "-" ? model_source(standard_input()) : model_;
    if (fixed_initializers_) out = out.with_fixed_initializers();
    for (const auto& [input, elements] : constants_) out = out.with_constant(input, elements);
    return out;
  }

  [[nodiscard]] model_judge judge_for(const model_source& original, const inference_options& sizes) {
    constexpr int checked_sizes = 3;
    return [this, &original, &sizes](const model& made) {
      progress_.erase();
      return checker_({original, sizes}, made, checked_sizes);
    };
  }

  /// A node takes about eight times as many bytes in memory, with its facts, as in a file.
  void expect_model() const {
    std::error_code missing;
    if (const std::uintmax_t bytes = std::filesystem::file_size(graft::detail::path_of(model_), missing); !missing)
      graft::detail::os::expect_allocations(8 * bytes);
  }

  template <class Report> result<> show(const result<Report>& report) {
    progress_.erase();
    if (!report) return report.error();
    show_warnings(report->warnings);
    const std::string text = as_json_ ? to_json(*report) : to_text(*report);
    if (piped_) graft::detail::os::use_for_bytes(stdout);
    if (result<> printed = print(piped_ ? *piped_ : text, stdout); !printed) return printed;
    if (piped_) (void)print(text, stderr);
    if (then_ == on_success::exit && !is_invalid_) std::exit(0);
    return {};
  }

  CLI::App& add(const char* name, const char* summary, const action& verb) {
    CLI::App& added = *app_.add_subcommand(name, summary);
    added.add_flag("--json", as_json_, "Print one JSON document");
    added.callback([this, verb] { chosen_ = verb; });
    return added;
  }

  /// Adds the options that all verbs with a model have.
  template <class Request>
  bound_verb<Request> add_with_model(const char* name, const char* summary, std::function<result<>(Request&)> verb) {
    const auto asked = std::make_shared<Request>(Request{.source = model{}, .sizes = {.monitor = &progress_}});
    CLI::App& added = add(name, summary, [this, asked, verb] {
      asked->source = source();
      if (checks_result_ && !checker_) return result<>(runs_no_model("--check"));
      if constexpr (requires { asked->judge; }) {
        if (checks_result_) asked->judge = judge_for(asked->source, asked->sizes);
        if (asked->output == "-") {
          asked->output.clear();
          asked->judge = piping(asked->judge);
        }
      }
      return verb(*asked);
    });
    add_sizes(added, asked->sizes);
    if constexpr (requires { asked->opset; })
      add_parsed(added, "--opset", "N", "The opset of ai.onnx that the result has, from 13 on", asked->opset,
                 length_of);
    if constexpr (requires { asked->judge; })
      added.add_flag("--check", checks_result_, "Compare the result with the original in onnxruntime, at three sizes")
          ->group(checker_ ? added.option_defaults()->get_group() : "");
    return {added, *asked};
  }

  void add_sizes(CLI::App& verb, inference_options& sizes) {
    const auto repeatable = [&](const char* option, const char* form, const char* help,
                                void (*take)(inference_options&, const std::string&)) {
      verb.add_option(option)->description(help)->type_name(form)->take_all()->each(
          [&sizes, take](const std::string& text) { take(sizes, text); });
    };
    verb.add_option("MODEL", model_,
                    "An .onnx, .air, .om or .json file, a .txt or .pbtxt dump, or - for ONNX from standard input")
        ->required();
    repeatable("--input", "NAME=D,D,...", "The dims of an input, as numbers or names", add_inputs);
    repeatable("--bind", "SYMBOL=N", "The size of a named dim", add_bindings);
    repeatable("--assume", "CONDITION", "A fact about the sizes, such as 'height % 32 == 0'",
               [](inference_options& all, const std::string& text) { all.assumptions.push_back(text); });
    verb.add_option("--set")
        ->description("Make an input a constant, such as use_cache_branch=true or scales=0,1,0")
        ->type_name("NAME=VALUE")
        ->take_all()
        ->each([this](const std::string& text) {
          for (auto& constant : assignments(text, '=', "NAME=VALUE")) constants_.push_back(std::move(constant));
        });
    verb.add_flag("--fixed-initializers", fixed_initializers_, "Take an input that has an initializer for a constant");
  }

  template <class Request, class Report>
  bound_verb<Request> add_verb(const char* name, const char* summary,
                               result<Report> (*verb)(const toolchain&, const Request&)) {
    return add_with_model<Request>(name, summary, [this, verb](Request& asked) { return show(verb(tools_, asked)); });
  }

  static CLI::Option* add_output(CLI::App& verb, std::filesystem::path& output, const char* help = nullptr) {
    return verb
        .add_option_function<std::string>(
            "-o,--output",
            [&output, help](const std::string& text) {
              if (text.empty() && help == nullptr) misuse("the name of a file", text);
              output = graft::detail::path_of(text);
            },
            help != nullptr ? help : "An .onnx, .air, .json or .dot file, or - for standard output")
        ->required(help == nullptr);
  }

  static void add_unchecked(CLI::App& verb, checking& checks) {
    verb.add_flag_callback(
        "--unchecked", [&checks] { checks = checking::none; },
        "Leave out the nodes that fail where the result does not hold");
  }

  /// An option whose text `parse` turns into a member of the request.
  template <class Member, class Parsed>
  static CLI::Option* add_parsed(CLI::App& verb, const char* name, const char* form, const char* help, Member& member,
                                 Parsed (*parse)(const std::string&)) {
    return verb.add_option(name)->description(help)->type_name(form)->each(
        [&member, parse](const std::string& text) { member = parse(text); });
  }

  static void give_examples(CLI::App& verb, std::initializer_list<const char*> arguments) {
    std::string text = "Examples:";
    for (const char* line : arguments) text += concat({"\n  graft ", verb.get_name(), " ", line});
    verb.footer(text);
  }

  const toolchain& tools_;
  on_success then_;
  const model_checker& checker_;
  CLI::App app_{"graft: analyse and rewrite ONNX and GE models", "graft"};
  action chosen_;
  progress_line progress_;
  std::string model_;
  text_pairs constants_;
  bool as_json_ = false, fixed_initializers_ = false, checks_result_ = false;
  std::optional<std::string> piped_;
  bool is_invalid_ = false;  // what `check` has found
};

}  // namespace graft::driver::detail
