// The options of each verb.
#pragma once

#include <graft/driver/command.hpp>
#include <graft/driver/detail/command_frame.hpp>
#include <graft/driver/verbs.hpp>

namespace graft::driver {

namespace detail {

class command_line : public command_frame {
 public:
  command_line(const toolchain& tools, on_success then, const model_checker& checker, const model_comparer& comparer)
      : command_frame(tools, then, checker), comparer_(comparer) {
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

 private:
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
    verb.add_flag_callback(
        "--fewest-nodes", [&spares = asked.spares_fusions] { spares = false; },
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
    give_examples(verb, {"model.onnx -o simple.onnx", "model.onnx --input pixels=1,3,224,224 -o fixed.onnx"});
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

  const model_comparer& comparer_;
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
