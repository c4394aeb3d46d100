#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <graft/driver/command.hpp>
#include <graft/driver/detail/arguments.hpp>
#include <graft/driver/detail/terminal.hpp>
#include <graft/driver/verbs.hpp>
#include <graft/formats/air.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/ir/tensors.hpp>
#include <graft/support/os.hpp>
#include <graft/version.hpp>
#include <iostream>

namespace graft::driver {

namespace detail {

class command_line {
 public:
  command_line(const toolchain& tools, on_success then, const model_checker& checker, const model_comparer& comparer)
      : tools_(tools), then_(then), checker_(checker), comparer_(comparer) {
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
    add_pad();
    add_batch();
    add_simplify();
    add_extract();
    add_lower();
    add_convert();
    add_compare();
    give_examples(add("ops", "List every operator and the traits it has", [this] { return show(ops(tools_)); }),
                  {"| grep Conv"});
  }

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

 private:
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

  /// In place of a file, it writes one model to standard output, with all its weights inside.
  [[nodiscard]] model_judge piping(model_judge check) {
    return [this, earlier = std::move(check)](model made) -> result<> {
      if (std::exchange(has_piped_, true))
        return failure(error_kind::request, {"standard output takes only one model"});
      result<> ready = earlier ? earlier(made) : result<>();
      if (ready) ready = detach_tensors(made);
      const result<std::string> bytes = !ready                          ? ready.error()
                                        : made.dialect == dialect::onnx ? write_onnx(made)
                                                                        : write_air(made);
      graft::detail::os::use_for_bytes(stdout);
      return bytes ? print(*bytes, stdout) : bytes.error();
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
    if (const std::uintmax_t bytes = std::filesystem::file_size(model_, missing); !missing)
      graft::detail::os::expect_allocations(8 * bytes);
  }

  template <class Report> result<> show(const result<Report>& report) {
    progress_.erase();
    if (!report) return report.error();
    show_warnings(report->warnings);
    const std::string text = as_json_ ? to_json(*report) : to_text(*report);
    if (result<> printed = print(text, has_piped_ ? stderr : stdout); !printed) return printed;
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
              output = text;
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

  void add_check() {
    const auto [verb, asked] =
        add_with_model<check_request>("check", "List all that makes a model invalid", [this](check_request& request) {
          const result<check_report> report = check(tools_, request);
          is_invalid_ = report && !report->faults.empty();
          return show(report);
        });
    verb.add_option("--independent", asked.independent,
                    "Also prove that the rows along this dim do not affect each other")
        ->type_name("SYMBOL");
    give_examples(verb, {"model.onnx", "model.onnx --bind height=500,width=500", "model.onnx --independent batch"});
  }

  void add_infer() {
    const auto [verb, asked] = add_verb("infer", "Infer shapes and guards as formulas in the input sizes", infer);
    verb.add_flag("--all", asked.all, "List every value");
    verb.add_option("--why", asked.why, "Say where knowledge of a value was lost")->type_name("VALUE");
    add_output(verb, asked.output, "Write the model with its shapes");
    give_examples(verb, {"model.onnx", "model.onnx --bind batch=1,seq=128 --all", "model.onnx --why logits"});
  }

  void add_slice() {
    const auto node = std::make_shared<std::string>();
    const auto [verb, asked] = add_with_model<slice_request>(
        "slice", "Find the part of each input that a part of a value needs", [this, node](slice_request& request) {
          return node->empty() ? show(slice(tools_, request))
                               : show(axes(tools_, {request.source, request.sizes, *node}));
        });
    CLI::App& question = *verb.add_option_group("question")->require_option(1);
    CLI::Option* value = question.add_option("--value", asked.value, "The value");
    question.add_option("--node", *node, "Show the definition and the axes of this node instead");
    value->needs(verb.add_option("--axis", asked.axis, "The axis of the value"));
    value->needs(verb.add_option("--range")
                     ->description("Half-open; either end may be a formula")
                     ->type_name("B:E")
                     ->each([&request = asked](const std::string& text) {
                       const std::size_t colon = text.find(':');
                       if (colon == std::string::npos) misuse("B:E", text);
                       request.begin = text.substr(0, colon);
                       request.end = text.substr(colon + 1);
                     }));
    give_examples(verb, {"model.onnx --value features --axis 2 --range 0:8", "model.onnx --node conv1"});
  }

  void add_cost() {
    const auto [verb, asked] = add_verb("cost", "Count the work and the memory of a model", cost);
    CLI::Option* budget =
        add_parsed(verb, "--max-memory", "BYTES", "The most bytes for weights, inputs and the peak, such as 8GiB",
                   asked.max_memory, bytes_of);
    budget->needs(verb.add_option("--largest", asked.largest, "Find the largest value of this size that fits")
                      ->type_name("SYMBOL")
                      ->needs(budget));
    verb.add_option("--runtime")
        ->description("Also estimate what a process of this runtime needs; a budget is then for that")
        ->check(CLI::IsMember({"onnxruntime"}))
        ->each([&request = asked](const std::string&) { request.in_onnxruntime = true; });
    verb.add_flag("--fused", asked.fused, "Also group the nodes into loop nests, and plan their arena");
    add_output(verb, asked.output, "Plot the memory along the graph into an .svg file");
    give_examples(verb, {"model.onnx", "model.onnx --bind batch=1,seq=4096 -o memory.svg",
                         "model.onnx --bind seq=512 --largest batch --max-memory 8GiB"});
  }

  void add_tile() {
    const auto [verb, asked] = add_verb("tile", "Rewrite a model to run piece by piece", tile);
    add_output(verb, asked.output);
    add_unchecked(verb, asked.checks);
    CLI::Option* along =
        verb.add_option("--along", asked.along, "A dim of the inputs to cut along, which may stay dynamic; at most two")
            ->type_name("SYMBOL")
            ->delimiter(',')
            ->allow_extra_args(false);
    verb.add_flag("--loop", asked.loop, "Write a Loop for fixed sizes too");
    CLI::App& plan = *verb.add_option_group("plan")->require_option(1, 2);
    add_parsed(plan, "--max-memory", "BYTES", "The most bytes of intermediate tensors, such as 512KiB or 8GB",
               asked.max_memory, bytes_of);
    add_parsed(plan, "--tiles", "RxC", "A fixed grid", asked.grid, grid_of);
    add_parsed(plan, "--piece", "N", "The length of a piece along those dims", asked.piece, length_of)->needs(along);
    give_examples(verb, {"model.onnx --along seq --piece 128 -o tiled.onnx",
                         "model.onnx --input pixels=1,3,2048,2048 --max-memory 512MiB -o tiled.onnx",
                         "model.onnx --bind batch=1,height=512,width=512 --tiles 4x4 -o tiled.onnx"});
  }

  void add_stream() {
    const auto [verb, asked] = add_verb("stream", "Rewrite a model to take its input chunk by chunk", stream);
    CLI::Option* output = add_output(verb, asked.output)->required(false);
    add_unchecked(verb, asked.checks);
    verb.add_option("--along", asked.along, "The dim of the inputs that is time")->type_name("SYMBOL")->required();
    output->needs(
        add_parsed(verb, "--chunk", "N", "How many of its positions a step takes, or 'any'", asked.chunk, chunk_of));
    add_parsed(verb, "--max-length", "N", "The longest signal, which gives a cache a fixed size", asked.max_length,
               length_of);
    verb.add_flag("--pack-state", asked.pack_state, "Put the state into one tensor for each type");
    give_examples(verb, {"model.onnx --along time", "model.onnx --along time --chunk 8 -o streaming.onnx"});
  }

  void add_pad() {
    const auto [verb, asked] = add_verb("pad", "Fix every shape, with the same results at all smaller sizes", pad);
    add_output(verb, asked.output);
    add_unchecked(verb, asked.checks);
    verb.add_option("--to")
        ->description("The largest size of a named dim; a list gives a model for each")
        ->type_name("SYMBOL=N,...")
        ->take_all()
        ->each([&request = asked](const std::string& text) { add_gears(request.to, text); });
    give_examples(verb, {"model.onnx --to seq=128 --bind batch=1 -o padded.onnx",
                         "model.onnx --to batch=4 --to seq=64,128,256 --opset 15 -o padded.onnx"});
  }

  void add_batch() {
    const auto [verb, asked] = add_verb("batch", "Turn a model for one sample into one for any number", batch);
    add_output(verb, asked.output);
    add_unchecked(verb, asked.checks);
    verb.add_option("--along")
        ->description("An input that gets the batch, and along which dim; by default each that starts with a 1")
        ->type_name("INPUT=DIM")
        ->take_all()
        ->each([&request = asked](const std::string& text) { add_batch_dims(request.along, text); });
    give_examples(verb, {"model.onnx -o batched.onnx", "model.onnx --along sound=0,state=1 -o batched.onnx"});
  }

  void add_simplify() {
    const auto [verb, asked] = add_with_model<simplify_request>(
        "simplify", "Fold what shapes and constants decide", [this](simplify_request& request) {
          const bool lists = app_.get_subcommand("simplify")->count("--list-rewrites") > 0;
          return lists ? show(list_rewrites(tools_)) : show(simplify(tools_, request));
        });
    add_output(verb, asked.output);
    add_unchecked(verb, asked.checks);
    add_parsed(verb, "--fold-weights", "TEXT",
               "Whether rewrites may change roundings; auto spares what would magnify them", asked.weights, folding_of)
        ->check(CLI::IsMember({"auto", "always", "never"}));
    verb.add_flag("!--fewest-nodes", asked.spares_fusions,
                  "Also simplify what onnxruntime's transformer optimizer would fuse");
    verb.add_option("--skip", asked.skip, "Leave out a rewrite")
        ->type_name("NAME")
        ->delimiter(',')
        ->allow_extra_args(false);
    verb.add_flag_callback(
        "--list-rewrites",
        [&line = verb] {
          for (const char* spared : {"MODEL", "--output"}) line.get_option(spared)->required(false);
        },
        "List the rewrites, and read no model");
    give_examples(verb, {"model.onnx -o simple.onnx", "model.onnx --input pixels=1x3x224x224 -o fixed.onnx"});
  }

  void add_extract() {
    const auto [verb, asked] = add_verb("extract", "Cut out a part of a model", extract);
    add_output(verb, asked.output);
    CLI::App& cuts = *verb.add_option_group("cuts")->require_option(1, 2);
    cuts.add_option("--from", asked.from, "A value that becomes an input")->type_name("VALUE")->allow_extra_args(false);
    CLI::Option* to = cuts.add_option("--to", asked.to, "A value that becomes an output, or a part of one")
                          ->type_name("VALUE")
                          ->allow_extra_args(false);
    add_parsed(cuts, "--stages", "N", "Cut the whole model into this many stages", asked.stages, length_of);
    add_parsed(cuts, "--max-weights", "BYTES", "Cut it into stages with at most these weights", asked.max_weights,
               bytes_of);
    verb.add_flag("--keep-outputs", asked.keeps_outputs, "Also keep the outputs that do not depend on --to")->needs(to);
    give_examples(
        verb, {"model.onnx --to features -o encoder.onnx", "model.onnx --from features -o head.onnx",
               "model.onnx --to 'logits[:, -1:]' --keep-outputs -o last.onnx", "model.onnx --stages 2 -o stage.onnx"});
  }

  void add_lower() {
    const auto [verb, asked] = add_verb("lower", "Change the dialect", lower);
    add_output(verb, asked.output);
    add_unchecked(verb, asked.checks);
    add_parsed(verb, "--to", "TEXT", "The dialect; the default is ge", asked.target, dialect_of)
        ->check(CLI::IsMember({"ge", "onnx"}));
    verb.add_flag("--keep-calls", asked.keep_calls, "Leave a PartitionedCall for each node that expands");
    give_examples(verb, {"model.onnx -o model.air", "model.air --to onnx -o back.onnx"});
  }

  void add_convert() {
    const auto [verb, asked] = add_verb("convert", "Change the file format or the opset", convert);
    add_output(verb, asked.output);
    verb.add_flag("--embed-weights", asked.embed_weights, "Put the weights of an .om into its Consts");
    verb.add_flag("--all", asked.all, "Also draw what computes only with weights and sizes");
    verb.add_flag("--fused", asked.fused, "Draw the nodes of each loop nest in one box");
    give_examples(verb, {"model.onnx -o model.json", "model.onnx -o graph.dot", "model.onnx --opset 13 -o older.onnx"});
  }

  void add_compare() {
    const auto [verb, asked] = add_with_model<compare_request>(
        "compare", "Run two models in onnxruntime, and compare their outputs", [this](compare_request& request) {
          request.as_json = as_json_;
          return comparer_ ? comparer_(request) : runs_no_model("compare");
        });
    verb.add_option("OTHER", asked.other, "A model with the same inputs and outputs, or what a verb has made of MODEL")
        ->required();
    add_parsed(verb, "--sizes", "N", "At how many sizes, from small to large; the default is 3", asked.runs, length_of);
    verb.add_option("--tolerance", asked.tolerance, "As a share of an output's largest element")->type_name("SHARE");
    give_examples(verb, {"model.onnx simple.onnx", "model.onnx quantized.onnx --bind batch=1 --tolerance 0.05"});
  }

  const toolchain& tools_;
  on_success then_;
  const model_checker& checker_;
  const model_comparer& comparer_;
  CLI::App app_{"graft: analyse and rewrite ONNX and GE models", "graft"};
  action chosen_;
  progress_line progress_;
  std::string model_;
  text_pairs constants_;
  bool as_json_ = false, fixed_initializers_ = false, checks_result_ = false, has_piped_ = false;
  bool is_invalid_ = false;  // what `check` has found
};

}  // namespace detail

GRAFT_INLINE int run_command(int count, const char* const* words, const result<toolchain>& tools, on_success then,
                             const model_checker& checker, const model_comparer& comparer) {
  try {
    if (tools) return detail::command_line(*tools, then, checker, comparer).run(count, words);
    detail::say({tools.error().message});
  } catch (const std::bad_alloc&) {
    (void)std::fputs("graft: out of memory\n", stderr);
  } catch (const std::exception& fault) {
    detail::say({fault.what()});
  }
  return 1;
}

}  // namespace graft::driver
