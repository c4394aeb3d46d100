#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <graft/driver/command.hpp>
#include <graft/driver/detail/arguments.hpp>
#include <graft/driver/detail/terminal.hpp>
#include <graft/driver/verbs.hpp>
#include <graft/version.hpp>

namespace graft::driver {

namespace detail {

class command_line {
 public:
  command_line(const toolchain& tools, on_success then, const model_checker& checker)
      : tools_(tools), then_(then), checker_(checker) {
    sizes_.monitor = &progress_;
    app_.require_subcommand(1);
    app_.footer(
        "Examples:\n"
        "  graft infer model.onnx\n"
        "  graft simplify model.onnx --input pixels=1,3,224,224 -o simple.onnx\n"
        "  graft lower model.onnx -o model.air\n"
        "'graft VERB --help' has the options of a verb.");
    app_.set_version_flag("--version", version);
    add_check();
    add_infer();
    add_slice();
    add_cost();
    add_tile();
    add_stream();
    add_simplify();
    add_extract();
    add_lower();
    add_convert();
    add("ops", "List every operator and the traits it has", [this] { return show(ops(tools_)); });
    app_.get_subcommand("ops")->footer("Examples:\n  graft ops | grep Conv");
  }

  [[nodiscard]] int run(int count, const char* const* words) {
    std::vector<std::string> verbs;
    for (const CLI::App* verb : app_.get_subcommands([](const CLI::App*) { return true; }))
      verbs.push_back(verb->get_name());
    if (count > 1 && words[1][0] != '-' && std::find(verbs.begin(), verbs.end(), words[1]) == verbs.end()) {
      say({mistyped_verb(words[1], verbs)});
      return 2;
    }
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& fault) {
      return app_.exit(fault) == 0 ? 0 : 2;
    }
    const result<> outcome = chosen_();
    if (!outcome) say({outcome.error().message});
    return outcome && !is_invalid_ ? 0 : 1;
  }

 private:
  using action = std::function<result<>()>;

  [[nodiscard]] model_source source() const {
    return fixed_initializers_ ? model_source(model_).with_fixed_initializers() : model_;
  }

  template <class Report> result<> show(const result<Report>& report) {
    progress_.erase();
    if (!report) return report.error();
    show_warnings(report->warnings);
    const std::string text = as_json_ ? to_json(*report) : to_text(*report);
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
      return failure(error_kind::file, {"cannot write to standard output"});
    if (then_ == on_success::exit && !is_invalid_) std::exit(0);
    return {};
  }

  CLI::App& add(const char* name, const char* summary, const action& verb) {
    CLI::App& added = *app_.add_subcommand(name, summary);
    added.add_flag("--json", as_json_, "Print one JSON document");
    added.callback([this, verb] { chosen_ = verb; });
    return added;
  }

  CLI::App& add_with_model(const char* name, const char* summary, const action& verb) {
    CLI::App& added = add(name, summary, verb);
    const auto repeatable = [&](const char* option, const char* form, const char* help,
                                void (*take)(inference_options&, const std::string&)) {
      added.add_option(option)->description(help)->type_name(form)->take_all()->each(
          [this, take](const std::string& text) { take(sizes_, text); });
    };
    added.add_option("MODEL", model_, "An .onnx, .air, .om or .json file, or a .txt or .pbtxt dump")->required();
    repeatable("--input", "NAME=D,D,...", "The dims of an input, as numbers or names", add_inputs);
    repeatable("--bind", "SYMBOL=N", "The size of a named dim", add_bindings);
    repeatable("--assume", "CONDITION", "A fact about the sizes, such as 'height % 32 == 0'",
               [](inference_options& sizes, const std::string& text) { sizes.assumptions.push_back(text); });
    added.add_flag("--fixed-initializers", fixed_initializers_, "Take an input that has an initializer for a constant");
    return added;
  }

  CLI::App& add_with_output(const char* name, const char* summary, const action& verb) {
    CLI::App& added = add_with_model(name, summary, verb);
    added.add_option("-o,--output", output_, "An .onnx, .air, .json or .dot file")
        ->required()
        ->each([](const std::string& text) {
          if (text.empty()) misuse("the name of a file", text);
        });
    return added;
  }

  CLI::App& add_rewriting(const char* name, const char* summary, const action& verb) {
    CLI::App& added = add_with_output(name, summary, verb);
    added.add_flag_callback(
        "--unchecked", [this] { checks_ = checking::none; },
        "Leave out the nodes that fail where the result does not hold");
    return added;
  }

  static void give_examples(CLI::App& verb, std::initializer_list<const char*> arguments) {
    std::string text = "Examples:";
    for (const char* line : arguments) text += concat({"\n  graft ", verb.get_name(), " ", line});
    verb.footer(text);
  }

  void add_check() {
    CLI::App& verb = add_with_model("check", "List all that makes a model invalid", [this] {
      const result<check_report> report = check(tools_, {source(), sizes_});
      is_invalid_ = report && !report->faults.empty();
      return show(report);
    });
    give_examples(verb, {"model.onnx", "model.onnx --bind height=500,width=500"});
  }

  void add_infer() {
    CLI::App& verb = add_with_model("infer", "Infer shapes and guards as formulas in the input sizes",
                                    [this] { return show(infer(tools_, {source(), sizes_, why_, all_, output_})); });
    verb.add_flag("--all", all_, "List every value");
    verb.add_option("--why", why_, "Say where knowledge of a value was lost")->type_name("VALUE");
    verb.add_option("-o,--output", output_, "Write the model with its shapes");
    give_examples(verb, {"model.onnx", "model.onnx --bind batch=1,seq=128 --all", "model.onnx --why logits"});
  }

  void add_slice() {
    CLI::App& verb = add_with_model("slice", "Find the part of each input that a part of a value needs", [this] {
      if (!node_.empty()) return show(axes(tools_, {source(), sizes_, node_}));
      const std::size_t colon = range_.find(':');
      return show(slice(tools_, {source(), sizes_, value_, axis_, range_.substr(0, colon), range_.substr(colon + 1)}));
    });
    CLI::App& question = *verb.add_option_group("question")->require_option(1);
    CLI::Option* value = question.add_option("--value", value_, "The value");
    question.add_option("--node", node_, "List the axes of this node instead");
    value->needs(verb.add_option("--axis", axis_, "The axis of the value"));
    value->needs(verb.add_option("--range", range_, "Half-open; either end may be a formula")
                     ->type_name("B:E")
                     ->each([](const std::string& text) {
                       if (text.find(':') == std::string::npos) misuse("B:E", text);
                     }));
    give_examples(verb, {"model.onnx --value features --axis 2 --range 0:8", "model.onnx --node conv1"});
  }

  void add_budget(CLI::App& verb, const char* help) {
    verb.add_option("--max-memory")->description(help)->type_name("BYTES")->each([this](const std::string& text) {
      max_memory_ = bytes_of(text);
    });
  }

  void add_cost() {
    CLI::App& verb = add_with_model("cost", "Count the work and the memory of a model", [this] {
      return show(cost(tools_, {source(), sizes_, largest_, max_memory_, output_}));
    });
    add_budget(verb, "The most bytes for weights, inputs and the peak, such as 8GiB");
    CLI::Option* largest =
        verb.add_option("--largest", largest_, "Find the largest value of this size that fits")->type_name("SYMBOL");
    largest->needs("--max-memory");
    verb.get_option("--max-memory")->needs(largest);
    verb.add_option("-o,--output", output_, "Plot the memory along the graph into an .svg file");
    give_examples(verb, {"model.onnx", "model.onnx --bind batch=1,seq=4096 -o memory.svg",
                         "model.onnx --bind seq=512 --largest batch --max-memory 8GiB"});
  }

  void add_tile() {
    CLI::App& verb = add_rewriting("tile", "Rewrite a model to run piece by piece", [this] {
      return show(tile(tools_, {source(), sizes_, max_memory_, grid_, output_, along_, piece_, loop_, checks_}));
    });
    CLI::Option* along =
        verb.add_option("--along", along_, "A dim of the inputs to cut along, which may stay dynamic; at most two")
            ->type_name("SYMBOL")
            ->delimiter(',')
            ->allow_extra_args(false);
    verb.add_flag("--loop", loop_, "Write a Loop for fixed sizes too");
    CLI::App& plan = *verb.add_option_group("plan")->require_option(1, 2);
    add_budget(plan, "The most bytes of intermediate tensors, such as 512KiB or 8GB");
    plan.add_option("--tiles")->description("A fixed grid")->type_name("RxC")->each([this](const std::string& text) {
      grid_ = grid_of(text);
    });
    plan.add_option("--piece")
        ->description("The length of a piece along those dims")
        ->type_name("N")
        ->needs(along)
        ->each([this](const std::string& text) { piece_ = length_of(text); });
    give_examples(verb, {"model.onnx --along seq --piece 128 -o tiled.onnx",
                         "model.onnx --input pixels=1,3,2048,2048 --max-memory 512MiB -o tiled.onnx",
                         "model.onnx --bind batch=1,height=512,width=512 --tiles 4x4 -o tiled.onnx"});
  }

  void add_stream() {
    CLI::App& verb = add_rewriting("stream", "Rewrite a model to take its input chunk by chunk", [this] {
      return show(stream(tools_, {source(), sizes_, time_, chunk_, pack_state_, output_, checks_}));
    });
    verb.add_option("--along", time_, "The dim of the inputs that is time")->type_name("SYMBOL")->required();
    CLI::Option* chunk = verb.add_option("--chunk")
                             ->description("How many of its positions a step takes")
                             ->type_name("N")
                             ->each([this](const std::string& text) { chunk_ = length_of(text); });
    verb.get_option("--output")->required(false)->needs(chunk);
    verb.add_flag("--pack-state", pack_state_, "Put the state into one tensor for each type");
    give_examples(verb, {"model.onnx --along time", "model.onnx --along time --chunk 8 -o streaming.onnx"});
  }

  void add_simplify() {
    CLI::App& verb = add_rewriting("simplify", "Fold what shapes and constants decide", [this]() -> result<> {
      if (lists_rewrites_) return show(list_rewrites(tools_));
      if (check_ && !checker_)
        return failure(error_kind::request, {"--check runs models, which only the command of the Python package does"});
      simplify_request asked{.source = source(),
                             .sizes = sizes_,
                             .output = output_,
                             .skip = {skip_.begin(), skip_.end()},
                             .checks = checks_};
      if (fold_weights_ != "auto")
        asked.weights = fold_weights_ == "never" ? weight_folding::never : weight_folding::always;
      constexpr int checked_sizes = 3;
      if (check_)
        asked.judge = [&](const model& simplified) {
          progress_.erase();
          return checker_(asked, simplified, checked_sizes);
        };
      return show(simplify(tools_, asked));
    });
    verb.add_option("--fold-weights", fold_weights_,
                    "Whether rewrites may change roundings; auto spares what would magnify them")
        ->check(CLI::IsMember({"auto", "always", "never"}));
    verb.add_option("--skip", skip_, "Leave out a rewrite")->type_name("NAME")->delimiter(',')->allow_extra_args(false);
    verb.add_flag_callback(
        "--list-rewrites",
        [this, &verb] {
          lists_rewrites_ = true;
          for (const char* spared : {"MODEL", "--output"}) verb.get_option(spared)->required(false);
        },
        "List the rewrites, and read no model");
    verb.add_flag("--check", check_, "Compare the result with the original in onnxruntime, at three sizes")
        ->group(checker_ ? verb.option_defaults()->get_group() : "");
    give_examples(verb, {"model.onnx -o simple.onnx", "model.onnx --input pixels=1x3x224x224 -o fixed.onnx"});
  }

  void add_extract() {
    CLI::App& verb = add_with_output("extract", "Cut out a part of a model",
                                     [this] { return show(extract(tools_, {source(), sizes_, from_, to_, output_})); });
    CLI::App& cuts = *verb.add_option_group("cuts")->require_option(1, 2);
    cuts.add_option("--from", from_, "A value that becomes an input")->type_name("VALUE")->allow_extra_args(false);
    cuts.add_option("--to", to_, "A value that becomes an output")->type_name("VALUE")->allow_extra_args(false);
    give_examples(verb, {"model.onnx --to features -o encoder.onnx", "model.onnx --from features -o head.onnx"});
  }

  void add_lower() {
    CLI::App& verb = add_rewriting("lower", "Change the dialect", [this] {
      return show(lower(
          tools_, {source(), sizes_, target_ == "ge" ? dialect::ge : dialect::onnx, keep_calls_, output_, checks_}));
    });
    verb.add_option("--to", target_, "The dialect; the default is ge")->check(CLI::IsMember({"ge", "onnx"}));
    verb.add_flag("--keep-calls", keep_calls_, "Leave a PartitionedCall for each node that expands");
    give_examples(verb, {"model.onnx -o model.air", "model.air --to onnx -o back.onnx"});
  }

  void add_convert() {
    CLI::App& verb = add_with_output("convert", "Change the file format", [this] {
      return show(convert(tools_, {source(), sizes_, embed_weights_, output_, all_}));
    });
    verb.add_flag("--embed-weights", embed_weights_, "Put the weights of an .om into its Consts");
    verb.add_flag("--all", all_, "Also draw what computes only with weights and sizes");
    give_examples(verb, {"model.onnx -o model.json", "model.onnx -o graph.dot"});
  }

  const toolchain& tools_;
  on_success then_;
  const model_checker& checker_;
  CLI::App app_{"graft: symbolic shapes, slices and lowering for ONNX and GE models", "graft"};
  action chosen_;
  progress_line progress_;
  // The arguments.
  std::string model_, output_, why_, value_, range_, node_, target_ = "ge", fold_weights_ = "auto";
  inference_options sizes_;
  checking checks_ = checking::by_nodes;
  std::vector<std::string> skip_, from_, to_, along_;
  std::string largest_, time_;
  bool lists_rewrites_ = false, loop_ = false, pack_state_ = false;
  bool as_json_ = false, all_ = false, embed_weights_ = false, keep_calls_ = false, check_ = false,
       fixed_initializers_ = false;
  bool is_invalid_ = false;  // what `check` has found
  std::int64_t axis_ = 0;
  std::optional<std::int64_t> max_memory_, piece_, chunk_;
  std::optional<std::array<std::int64_t, 2>> grid_;
};

}  // namespace detail

GRAFT_INLINE int run_command(int count, const char* const* words, const result<toolchain>& tools, on_success then,
                             const model_checker& checker) {
  try {
    if (tools) return detail::command_line(*tools, then, checker).run(count, words);
    detail::say({tools.error().message});
  } catch (const std::bad_alloc&) {
    (void)std::fputs("graft: out of memory\n", stderr);
  } catch (const std::exception& fault) {
    detail::say({fault.what()});
  }
  return 1;
}

}  // namespace graft::driver
