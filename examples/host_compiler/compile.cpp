#include "compile.hpp"
#include <graft/ir/splice.hpp>
#include <graft/rewrite/simplify.hpp>
#include "dialect.hpp"
#include "nests.hpp"
#include "spelling.hpp"
#include "windows.hpp"

namespace host {
using graft::analysis, graft::buffer_id, graft::concat, graft::loop_nest, graft::node_id, graft::result;

namespace {

const graft::node& node_at(const analysis& known, node_id id) { return known.source().main.nodes[to_index(id)]; }

const codegen_entry* generator_of(const analysis& known, node_id id) {
  return known.operators().resolve(node_at(known, id), generators()).row.entry;
}

std::string subject_of(const analysis& known, const graft::loop_program& program, const loop_nest& nest) {
  std::vector<std::string> nodes;
  nodes.reserve(nest.nodes.size());
  for (const node_id id : nest.nodes) nodes.push_back(describe(known.source().main, node_at(known, id)));
  return nodes.empty() ? graft::quote(program[nest.writes[0]].name) : graft::join(nodes);
}

bool has_formulas(const graft::loop_program& program, const std::vector<buffer_id>& buffers) {
  return std::ranges::all_of(buffers, [&](buffer_id id) {
    return id == buffer_id::none || origin_of(graft::product(program[id].dims)) == graft::symbol_origin::input;
  });
}

/// Why a nest cannot be compiled; empty if it can.
std::string obstacle_of(const graft::loop_program& program, const loop_nest& nest) {
  if (!has_formulas(program, nest.reads) || !has_formulas(program, nest.writes))
    return "its dims do not follow from those of the inputs";
  if (nest.is_kernel() && (nest.reads.empty() || program[nest.reads[0]].type != graft::dtype::float32))
    return "its kernel takes only float32";
  for (const graft::scalar& pass : nest.passes) {
    if (!pass.known()) return "its formulas are too large";
    for (const graft::scalar_parts* parts : parts_of(pass)) {
      if (c_type(parts->type).empty()) return concat({"C has no type for ", parts->type});
      std::vector<graft::expr> formulas = parts->indices;
      formulas.push_back(parts->formula);
      for (const graft::expr formula : formulas)
        if (origin_of(formula) != graft::symbol_origin::input)
          return "it uses a size that does not follow from the inputs' dims";
    }
  }
  return {};
}

/// What only inherits unknown dims from a node in the list is counted, so that the causes stand out.
result<> list_obstacles(const analysis& known, const graft::fused_program& fused) {
  std::string lines;
  std::size_t heirs = 0;
  for (const loop_nest& nest : fused.nests) {
    const std::string why = obstacle_of(fused.program, nest);
    const bool is_defined = !nest.nodes.empty() && known.operator_of(node_at(known, nest.nodes[0])) &&
                            known.operator_of(node_at(known, nest.nodes[0])).entry->define != nullptr;
    if (!lines.empty() && is_defined && !has_formulas(fused.program, nest.reads))
      ++heirs;
    else if (!nest.obstacle.empty())
      lines += "\n  " + nest.obstacle;
    else if (!why.empty())
      lines += concat({"\n  ", subject_of(known, fused.program, nest), ": ", why});
  }
  if (heirs > 0) lines += concat({"\n  and ", heirs, " more, whose dims follow from theirs"});
  return lines.empty() ? result<>() : graft::error{"these nodes cannot be compiled:" + lines};
}

/// `original` tells which sizes are refused, since the simplified model may take more.
result<compiled> compile_simplified(const analysis& original, const analysis& known, const std::string& stem) {
  // [pipeline]
  const graft::fusion_policy policy{.claims_contraction = [](node_id, const graft::contraction& found) {
    return found.sum.type() == graft::dtype::float32;
  }};
  graft::loop_program program = program_of(known, [&](node_id id) { return generator_of(known, id) != nullptr; });
  make_factors_plain(program);
  graft::fused_program fused = fuse(std::move(program), policy);
  if (const result<> possible = list_obstacles(known, fused); !possible) return possible.error();
  const std::vector<schedule> schedules = schedule_nests(fused);
  const result<graft::buffer_plan> plan = plan_buffers(fused, {.alignment = alignment});
  if (!plan) return plan.error();
  graft::size_program sizes;
  sizes.bind(original);
  sizes.bind(known);
  // [end]

  weights_file weights(fused.program);
  std::vector<c_call> calls;
  for (std::size_t k = 0; k < fused.nests.size(); ++k) {
    const loop_nest& nest = fused.nests[k];
    const std::string subject = subject_of(known, fused.program, nest);
    if (nest.is_kernel()) {
      const result<std::string> element =
          generator_of(known, nest.nodes[0])->element(node_at(known, nest.nodes[0]).attributes);
      if (!element) return graft::failure({subject, ": ", element.error().message});
      calls.push_back({write_map(fused.program, nest, *element, weights), subject});
    } else if (!is_view(fused.program, nest)) {
      calls.push_back({write_nest(fused.program, nest, schedules[k], weights), subject});
    }
  }
  if (!weights.verdict()) return weights.verdict().error();
  result<c_files> files = write_c(stem, fused.program, *plan, std::move(sizes), calls, weights.bytes().size());
  if (!files) return files.error();
  return compiled{std::move(*files), std::move(weights).bytes(), calls.size(), original.warnings()};
}

}  // namespace

result<compiled> compile(const graft::model& source, const graft::inference_options& sizes, const std::string& stem) {
  const result<graft::driver::toolchain> tools = toolchain();
  if (!tools) return tools.error();
  const result<analysis> original = infer(source, *tools->rules, sizes);
  if (!original) return original.error();
  // Simplifying folds constants, and takes out each If that the sizes decide.
  graft::model inlined = source;
  if (const result<> done = inline_functions(inlined); !done) return done.error();
  const result<graft::model> simple =
      simplify(std::move(inlined), *tools->rules, tools->rewrites, {.sizes = sizes, .checks = graft::checking::none});
  if (!simple) return simple.error();
  const result<analysis> known = infer(*simple, *tools->rules);
  if (!known) return known.error();
  return compile_simplified(*original, *known, stem);
}

}  // namespace host
