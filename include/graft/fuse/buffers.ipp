// Which buffer lies below which is decided by packing them at some sample sizes. Any such order is safe at all sizes.
#pragma once

#include <cmath>
#include <graft/expr/prove.hpp>
#include <graft/fuse/buffers.hpp>
#include <numeric>

namespace graft {

namespace detail {

class buffer_planner {
 public:
  buffer_planner(const fused_program& fused, const plan_options& options)
      : program_(fused.program), nests_(fused.nests), options_(options), blocks_of_(program_.buffers.size()) {
    out_.places.resize(program_.buffers.size());
  }

  result<buffer_plan> run() && {
    if (options_.alignment < 1) return failure(error_kind::request, {"expected a positive alignment"});
    if (const result<> found = find_blocks(); !found) return found.error();
    find_rivals();
    write_offsets(best_order());
    return std::move(out_);
  }

 private:
  static constexpr std::array<std::int64_t, 3> sample_sizes{6, 48, 512};

  /// The bytes of a buffer, and of those that overwrite it in place.
  struct block {
    expr bytes;
    std::size_t first, last;  // nests
    std::array<double, sample_sizes.size()> sampled{};
    std::vector<std::size_t> rivals{};  // the blocks that are alive with it
  };

  [[nodiscard]] buffer_id owner_of(buffer_id id) const { return out_[id].owner; }

  /// By owner, the last nest that reads or writes it.
  [[nodiscard]] std::vector<std::size_t> find_owners() {
    std::vector<std::size_t> last(program_.buffers.size());
    for (std::size_t number = 0; number < nests_.size(); ++number) {
      const loop_nest& nest = nests_[number];
      for (const std::vector<buffer_id>* list : {&nest.reads, &nest.writes}) {
        for (const buffer_id id : *list) {
          if (id == buffer_id::none) continue;
          const bool is_alias = list == &nest.writes && id == nest.writes[0] && is_view(program_, nest);
          if (owner_of(id) == buffer_id::none)
            out_.places[to_index(id)].owner = is_alias ? owner_of(nest.reads[0]) : id;
          last[to_index(owner_of(id))] = number;
        }
      }
    }
    return last;
  }

  result<> find_blocks() {
    const std::vector<std::size_t> last = find_owners();
    for (std::size_t number = 0; number < nests_.size(); ++number) {
      const loop_nest& nest = nests_[number];
      for (const buffer_id id : nest.writes) {
        if (id == buffer_id::none || owner_of(id) != id || program_[id].role != buffer_role::intermediate) continue;
        const auto is_spent = [&](buffer_id read) {
          return options_.reuses_in_place && id == nest.writes[0] && may_overwrite(program_, nest, read) &&
                 blocks_of_[to_index(owner_of(read))] && last[to_index(owner_of(read))] == number &&
                 std::ranges::count(nest.reads, owner_of(read), [&](buffer_id one) { return owner_of(one); }) == 1;
        };
        const auto spent = nest.is_kernel() ? nest.reads.end() : std::ranges::find_if(nest.reads, is_spent);
        const std::optional<std::size_t> taken =
            spent != nest.reads.end() ? blocks_of_[to_index(owner_of(*spent))] : std::nullopt;
        if (!taken) {
          const expr bytes = ceil_div(most_bytes(program_[id]), options_.alignment) * options_.alignment;
          if (!bytes.known()) return failure({"the size of ", quote(program_[id].name), " has no known bound"});
          blocks_.push_back({bytes, number, number});
        }
        const std::size_t own = taken.value_or(blocks_.size() - 1);
        blocks_of_[to_index(id)] = own;
        blocks_[own].last = last[to_index(id)];
      }
    }
    return {};
  }

  /// A size that the data decides takes its bound, where that is shown to give the most.
  [[nodiscard]] expr most_bytes(buffer one) const {
    for (expr& dim : one.dims) {
      for (std::size_t round = 0; round < limits::nesting && origin_of(dim) == symbol_origin::data; ++round) {
        const arena::scope supposed(program_.symbols());
        const expr bounded = substitute(
            dim, [](expr symbol) { return origin_of(symbol) == symbol_origin::input ? symbol : data_bound(symbol); });
        for (const expr symbol : symbols_of(dim))
          if (data_bound(symbol).known()) (void)assume(symbol <= data_bound(symbol));
        dim = bounded.known() && provable(dim <= bounded) ? bounded : expr();
      }
      if (origin_of(dim) != symbol_origin::input) return {};
    }
    return info(one.type).bits != 0 ? one.bytes() : expr();
  }

  void find_rivals() {
    std::vector<std::size_t> alive;
    for (std::size_t own = 0; own < blocks_.size(); ++own) {
      block& next = blocks_[own];
      std::erase_if(alive, [&](std::size_t other) { return blocks_[other].last < next.first; });
      next.rivals = alive;
      for (const std::size_t other : alive) blocks_[other].rivals.push_back(own);
      alive.push_back(own);
      for (std::size_t k = 0; k < sample_sizes.size(); ++k) {
        const expr bytes = substitute(next.bytes, [&](expr symbol) {
          return std::clamp(sample_sizes[k], bounds(symbol).lo, std::max(bounds(symbol).lo, bounds(symbol).hi));
        });
        next.sampled[k] = static_cast<double>(std::max(bytes.constant().value_or(int64_max), options_.alignment));
      }
    }
  }

  /// The blocks from the lowest to the highest, when each takes the lowest gap that it fits into, the first one first.
  [[nodiscard]] std::vector<std::size_t> packed(std::vector<std::size_t> order, std::size_t sample) const {
    std::vector<std::optional<double>> offsets(blocks_.size());
    for (const std::size_t own : order) {
      std::vector<std::pair<double, double>> taken;
      for (const std::size_t other : blocks_[own].rivals)
        if (const std::optional<double> at = offsets[other])
          taken.emplace_back(*at, *at + blocks_[other].sampled[sample]);
      std::ranges::sort(taken);
      double offset = 0;
      for (const auto& [begin, end] : taken)
        if (begin < offset + blocks_[own].sampled[sample]) offset = std::max(offset, end);
      offsets[own] = offset;
    }
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return offsets[a] < offsets[b]; });
    return order;
  }

  /// Where each block ends at a sample, if they are stacked in this order.
  [[nodiscard]] std::vector<double> ends_at(const std::vector<std::size_t>& order, std::size_t sample) const {
    std::vector<double> ends(blocks_.size());
    for (const std::size_t own : order) {
      for (const std::size_t other : blocks_[own].rivals) ends[own] = std::max(ends[own], ends[other]);
      ends[own] += blocks_[own].sampled[sample];
    }
    return ends;
  }

  [[nodiscard]] std::vector<std::size_t> best_order() const {
    std::vector<std::size_t> best;
    double least = HUGE_VAL;
    for (std::size_t trial = 0; trial < 2 * sample_sizes.size() && !blocks_.empty(); ++trial) {
      const std::size_t sample = trial / 2;
      const auto weight = [&](std::size_t own) {
        const block& one = blocks_[own];
        return one.sampled[sample] * static_cast<double>(trial % 2 == 0 ? 1 : one.last - one.first + 1);
      };
      std::vector<std::size_t> order(blocks_.size());
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return weight(a) > weight(b); });
      order = packed(std::move(order), sample);
      double score = 0;
      for (std::size_t k = 0; k < sample_sizes.size(); ++k) score += std::log(std::ranges::max(ends_at(order, k)));
      if (score >= least) continue;
      least = score;
      best = std::move(order);
    }
    return best;
  }

  [[nodiscard]] expr shortened(expr formula) {
    constexpr std::size_t longest = 24;  // in symbols and operations
    if (formula.node() == nullptr || formula.node()->size <= longest) return formula;
    const auto [found, is_new] = names_.try_emplace(formula);
    if (!is_new) return found->second;
    std::string name;
    do name = concat({"bytes", ++numbered_});
    while (program_.symbols().find_symbol(name).known());
    found->second = program_.symbols().symbol(name, {0, int64_max});
    out_.names.push_back({found->second, formula});
    return found->second;
  }

  void write_offsets(const std::vector<std::size_t>& order) {
    std::vector<expr> offsets(blocks_.size(), 0), ends(blocks_.size());
    std::vector<bool> is_covered(blocks_.size());
    std::vector<std::size_t> place(blocks_.size());
    for (std::size_t k = 0; k < order.size(); ++k) place[order[k]] = k;
    for (const std::size_t own : order) {
      std::vector<std::size_t> below = blocks_[own].rivals;
      std::erase_if(below, [&](std::size_t other) { return place[other] > place[own]; });
      // A block that lies under another one of them adds nothing.
      std::ranges::sort(below, std::greater(), [&](std::size_t other) { return place[other]; });
      std::vector<const block*> tops;
      for (const std::size_t other : below) {
        const block& one = blocks_[other];
        is_covered[other] = true;
        if (std::ranges::any_of(tops,
                                [&](const block* top) { return top->first <= one.last && one.first <= top->last; }))
          continue;
        tops.push_back(&one);
        offsets[own] = shortened(max(offsets[own], ends[other]));
      }
      ends[own] = shortened(offsets[own] + shortened(blocks_[own].bytes));
    }
    std::unordered_set<expr> seen;
    for (const std::size_t own : order)
      if (!is_covered[own] && seen.insert(ends[own]).second)
        out_.arena_bytes = shortened(max(out_.arena_bytes, ends[own]));
    for (buffer_place& one : out_.places)
      if (const auto own = one.owner != buffer_id::none ? blocks_of_[to_index(one.owner)] : std::nullopt)
        one.offset = offsets[*own];
    add_up_tallest_stack(order, place);
  }

  void add_up_tallest_stack(const std::vector<std::size_t>& order, const std::vector<std::size_t>& place) {
    const std::vector<double> ends = ends_at(order, sample_sizes.size() - 1);
    const auto is_lower = [&](std::size_t a, std::size_t b) { return ends[a] < ends[b]; };
    for (std::vector<std::size_t> below = order; !below.empty();) {
      const std::size_t top = std::ranges::max(below, is_lower);
      out_.bytes_at_large_sizes += blocks_[top].bytes;
      below = blocks_[top].rivals;
      std::erase_if(below, [&](std::size_t other) { return place[other] > place[top]; });
    }
  }

  const loop_program& program_;
  const std::vector<loop_nest>& nests_;
  plan_options options_;
  std::vector<block> blocks_;
  std::vector<std::optional<std::size_t>> blocks_of_;  // by owner
  std::unordered_map<expr, expr> names_;
  std::size_t numbered_ = 0;
  buffer_plan out_;
};

}  // namespace detail

GRAFT_INLINE result<buffer_plan> plan_buffers(const fused_program& fused, const plan_options& options) {
  return detail::buffer_planner(fused, options).run();
}

}  // namespace graft
