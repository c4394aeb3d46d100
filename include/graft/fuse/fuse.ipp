// Fusion goes from the last step to the first, so that it knows all loads of a buffer when it comes to its step. Either
// the step's tree takes the place of each of them, or the buffer is stored and the step starts a nest.
#pragma once

#include <graft/fuse/detail/outline.hpp>
#include <graft/fuse/fuse.hpp>

namespace graft {

namespace detail {

class fuser {
 public:
  fuser(const loop_program& program, const fusion_policy& policy)
      : program_(program),
        policy_(policy),
        outlines_(outlines_of(program)),
        uses_(program.buffers.size()),
        is_pinned_(program.buffers.size()) {
    for (std::size_t id = 0; id < program.buffers.size(); ++id)
      is_pinned_[id] = program.buffers[id].role == buffer_role::output;
  }

  [[nodiscard]] std::vector<loop_nest> run() && {
    for (std::size_t number = program_.steps.size(); number-- > 0;) {
      const loop_step& step = program_.steps[number];
      const auto is_needed = [&](buffer_id id) {
        return id != buffer_id::none && (is_pinned_[to_index(id)] || !uses_[to_index(id)].empty());
      };
      if (std::ranges::any_of(step.writes, is_needed) && !joins_readers(step, outlines_[number]))
        start_nest(step, outlines_[number]);
    }
    std::vector<loop_nest> out;
    out.reserve(drafts_.size());
    for (draft& made : drafts_) out.push_back(finished(made));
    std::ranges::reverse(out);
    return out;
  }

 private:
  /// Well below what a tree may have, since a host walks it.
  static constexpr std::size_t most_parts = limits::definition_size / 8, deepest = limits::definition_depth / 2;

  /// All loads of one position of a buffer in one nest.
  struct use {
    std::size_t nest;
    std::vector<expr> position;
    std::vector<node_id> readers;
    std::size_t copies = 1, depth = 0;  // in the nest's tree, written out
    bool repeats = false, is_conditional = false;
    std::vector<expr> summed{};  // the indices of the claimed contraction that has it as a factor
  };
  struct instance {
    std::vector<expr> position;
    scalar element;
  };
  struct draft {
    loop_nest nest;
    defined_tensor numbering;
    std::size_t parts = 0;
    bool reduces = false, contracts = false, recurs = false;
    std::optional<std::vector<expr>> rows{};
    std::unordered_map<buffer_id, std::vector<instance>> instances{};
    std::vector<buffer_id> joined{};  // the keys of `instances`, the last step first
  };

  void start_nest(const loop_step& step, const step_outline& outline) {
    draft& made = drafts_.emplace_back(draft{{{step.node}, step.reads, step.writes}, {.symbols = &program_.symbols()}});
    made.nest.obstacle = step.obstacle;
    if (step.is_kernel()) {
      for (const buffer_id read : step.reads)
        if (read != buffer_id::none) is_pinned_[to_index(read)] = true;
      return;
    }
    made.numbering.levels = step.levels;
    made.nest.loops = without_units(step.body.indices);
    for (const expr index : step.body.indices)
      made.nest.position.push_back(is_among(index, made.nest.loops) ? index : 0);
    made.nest.passes = {step.body.element};
    made.recurs = outline.work == step_work::recurrence;
    enter(step, outline, step.body.element, {drafts_.size() - 1, {}, {}});
  }

  /// Notes that a nest computes `element` for a use, and what that loads in turn.
  void enter(const loop_step& step, const step_outline& outline, const scalar& element, const use& from) {
    draft& into = drafts_[from.nest];
    into.parts += from.copies * decompose(element).size;
    into.reduces = into.reduces || outline.reduces();
    into.nest.nodes.push_back(step.node);
    const scalar_parts* claimed = nullptr;
    if (outline.work == step_work::contraction) {
      into.contracts = true;
      const std::optional<contraction> product = contraction_of(element, into.nest.loops);
      into.nest.is_claimed = product && policy_.claims_contraction && policy_.claims_contraction(step.node, *product);
      if (into.nest.is_claimed) claimed = &decompose(product->sum);
    } else if (outline.reduces() && !into.rows) {
      into.rows = row_loops_of(element, into.nest.loops);
    }
    const auto visit = [&](const auto& self, const scalar_parts& parts, use at) -> void {
      ++at.depth;
      if (&parts == claimed) at.summed = parts.indices;
      if (parts.kind == scalar_kind::load && source_of(parts) != step.writes[0]) {
        at.position = parts.indices;
        at.repeats = at.repeats || std::ranges::count(outline.repeated, source_of(parts)) > 0;
        add_use(source_of(parts), at);
      }
      for (const scalar& operand : parts.operands) {
        at.is_conditional = at.is_conditional || !proved(parts.when);
        self(self, decompose(operand), at);
        at.is_conditional = at.is_conditional || parts.kind == scalar_kind::choice;
      }
    };
    // What is computed once for a row loads once for a row too.
    const bool repeats = from.repeats && outline.work == step_work::view;
    visit(visit, decompose(element),
          {from.nest, {}, {step.node}, from.copies, from.depth, repeats, from.is_conditional, from.summed});
  }

  void add_use(buffer_id id, const use& next) {
    std::vector<use>& all = uses_[to_index(id)];
    const auto same = std::find_if(all.rbegin(), all.rend(), [&](const use& one) {
      return one.nest == next.nest && identical(one.position, next.position);
    });
    if (same == all.rend()) return all.push_back(next);
    same->copies += next.copies;
    same->depth = std::max(same->depth, next.depth);
    same->repeats = same->repeats && next.repeats;
    same->is_conditional = same->is_conditional && next.is_conditional;
    if (same->readers.back() != next.readers[0]) same->readers.push_back(next.readers[0]);
    if (same->summed.empty()) same->summed = next.summed;
  }

  /// Whether computing the step at its uses costs no more than storing it would.
  [[nodiscard]] bool pays(const step_outline& outline, const std::vector<use>& uses) const {
    constexpr std::size_t most_copies = 3;  // a normalization sweeps its row three times
    if (outline.work == step_work::view) return true;
    const use& first = uses[0];
    const draft& into = drafts_[first.nest];
    const auto is_elsewhere = [&](const use& one) { return one.nest != first.nest || !one.summed.empty(); };
    if (outline.work > step_work::contraction || into.recurs || std::ranges::any_of(uses, is_elsewhere)) return false;
    const bool ends_product = outline.work == step_work::contraction || outline.follows == step_work::contraction;
    if (uses.size() > 1)
      return outline.work == step_work::cheap && !ends_product && uses.size() <= most_copies &&
             std::ranges::none_of(uses, &use::repeats);

    const auto loops = first.is_conditional ? std::nullopt : loops_in(first.position, into.nest.loops);
    const bool is_aligned = loops && loops->size() == into.nest.loops.size();
    if (ends_product) return is_aligned && (!into.reduces || (into.contracts && !outline.reduces()));
    if (!outline.reduces() && !first.repeats) return true;
    if (!loops || into.contracts || (!outline.reduces() && !outline.follows)) return false;
    const auto is_own = [&](expr loop) { return is_among(loop, *loops); };
    return is_aligned || !into.rows || (into.rows->size() == loops->size() && std::ranges::all_of(*into.rows, is_own));
  }

  /// A quotient of a reduced index is fine where its loop can be split.
  [[nodiscard]] static bool is_affine(expr position, const std::vector<expr>& summed) {
    const std::vector<expr> own = indices_in(position);
    if (is_index(position) || std::ranges::none_of(own, [&](expr index) { return is_among(index, summed); }))
      return true;
    const expr_parts parts = decompose(position);
    const auto is_fine = [&](expr operand) { return is_affine(operand, summed); };
    if (parts.kind == expr_kind::sum || parts.kind == expr_kind::product)
      return std::ranges::all_of(parts.operands, is_fine);
    return (parts.kind == expr_kind::floor_div || parts.kind == expr_kind::mod) && is_index(parts.operands[0]) &&
           identical(floor_mod(extent_of(parts.operands[0]), parts.operands[1]), 0);
  }

  [[nodiscard]] bool fits(const loop_step& step, const use& at, const scalar& element, std::size_t uses) const {
    const scalar_parts& parts = decompose(element);
    const auto is_vetoed = [&](node_id reader) {
      return reader != step.node && reader != node_id::none && step.node != node_id::none && policy_.vetoes &&
             policy_.vetoes(step.node, reader);
    };
    const bool grows = !parts.operands.empty();
    return element.known() && std::ranges::none_of(at.readers, is_vetoed) &&
           (!grows || (drafts_[at.nest].parts + uses * at.copies * parts.size <= most_parts &&
                       at.depth + parts.depth <= deepest)) &&
           (at.summed.empty() ||
            std::ranges::all_of(parts.indices, [&](expr position) { return is_affine(position, at.summed); }));
  }

  [[nodiscard]] bool joins_readers(const loop_step& step, const step_outline& outline) {
    if (step.is_kernel() || is_pinned_[to_index(step.writes[0])]) return false;
    const std::vector<use>& uses = uses_[to_index(step.writes[0])];
    if (!pays(outline, uses)) return false;
    const auto as_it_is = [](scalar_parts parts) { return tree_copier::remade(std::move(parts)); };
    std::vector<scalar> elements;
    for (const use& at : uses) {
      elements.push_back(tree_copier(drafts_[at.nest].numbering, as_it_is).element_at(step.body, at.position));
      if (!fits(step, at, elements.back(), uses.size())) return false;
    }
    for (std::size_t k = 0; k < uses.size(); ++k) {
      draft& into = drafts_[uses[k].nest];
      if (!into.instances.contains(step.writes[0])) into.joined.push_back(step.writes[0]);
      into.instances[step.writes[0]].push_back({uses[k].position, elements[k]});
      // The tree takes the place of the loads.
      use from = uses[k];
      --from.depth;
      into.parts -= from.copies;
      enter(step, outline, elements[k], from);
    }
    return true;
  }

  [[nodiscard]] loop_nest finished(draft& made) const {
    loop_nest& nest = made.nest;
    std::ranges::reverse(nest.nodes);
    std::erase(nest.nodes, node_id::none);
    nest.nodes.erase(std::unique(nest.nodes.begin(), nest.nodes.end()), nest.nodes.end());
    if (nest.is_kernel()) return std::move(nest);

    // An instance only loads buffers of earlier steps, so each is complete before another needs it.
    nest.reads.clear();
    std::unordered_map<buffer_id, std::vector<instance>> stored;
    const auto resolved = [&](const scalar& value) {
      const scalar_parts& parts = decompose(value);
      if (parts.kind != scalar_kind::load) return value;
      const auto joined = made.instances.find(source_of(parts));
      if (joined == made.instances.end() && !stored.contains(source_of(parts))) nest.reads.push_back(source_of(parts));
      std::vector<instance>& known = joined != made.instances.end() ? joined->second : stored[source_of(parts)];
      for (const instance& one : known)
        if (identical(one.position, parts.indices)) return one.element;
      return known.emplace_back(instance{parts.indices, value}).element;
    };
    std::ranges::reverse(made.joined);
    for (const buffer_id id : made.joined)
      for (instance& one : made.instances.at(id)) one.element = rebuilt(one.element, resolved);
    nest.passes[0] = rebuilt(nest.passes[0], resolved);
    nest.levels = made.numbering.levels;
    nest_shaper(program_.symbols(), nest).run();
    return std::move(nest);
  }

  const loop_program& program_;
  const fusion_policy& policy_;
  std::vector<step_outline> outlines_;
  std::vector<std::vector<use>> uses_;  // by buffer
  std::vector<bool> is_pinned_;         // by buffer: an output, or an input of a kernel
  std::vector<draft> drafts_;           // the last nest first
};

}  // namespace detail

GRAFT_INLINE fused_program fuse(loop_program program, const fusion_policy& policy) {
  std::vector<loop_nest> nests = detail::fuser(program, policy).run();
  return {std::move(program), std::move(nests)};
}

GRAFT_INLINE fused_program fuse(const analysis& known, const fusion_policy& policy) {
  return fuse(program_of(known, [&](node_id id) { return policy.claims_node && policy.claims_node(id); }), policy);
}

}  // namespace graft
