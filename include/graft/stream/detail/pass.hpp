// The walk that turns each node of the offline model into its part of one step.
//
// A node that cannot stream is no fault yet, since only its shape may be needed. So the refusal is passed on to all
// that reads its elements, and counts where it reaches an output.
#pragma once

#include <graft/stream/detail/attention.hpp>
#include <graft/stream/detail/by_axes.hpp>
#include <graft/stream/detail/growth.hpp>
#include <graft/stream/detail/lookups.hpp>
#include <graft/stream/detail/obstacles.hpp>
#include <graft/stream/detail/once.hpp>
#include <graft/stream/detail/reshaping.hpp>
#include <variant>

namespace graft::detail {

struct stream_refusal {
  error why;
  std::int64_t misfit = 1;  // see `streamed_node`
};

/// How much of time a step takes.
struct step_size {
  std::int64_t chunk = 1;
  bool takes_multiples = false;
  bool has_fixed_caches = false;
};

class streaming_pass final : public attention_sources {
 public:
  streaming_pass(const analysis& known, const slicing_table& inferers, const streaming_table& rules, expr time,
                 step_size size)
      : known_(known),
        source_(known.source().main),
        inferers_(inferers),
        rules_(rules),
        out_(known, time, size.chunk, size.takes_multiples),
        values_(source_.values.size()),
        formulas_(known),
        attention_(known, inferers, *this, formulas_, out_, size.has_fixed_caches),
        once_(known, out_) {
    for (const node& op : source_.nodes) {
      attends_ = attends_ || is_paired(op);
      for (const value_id id : values_read(source_, op)) read_.insert(id);
    }
    for (const declaration& output : source_.outputs) read_.insert(output.value);
  }

  /// The error is the monitor's. With `obstacles`, it goes on past each as if that streamed, and its nodes are of no
  /// use.
  result<> run(progress_monitor* monitor, stream_obstacles* obstacles = nullptr) {
    for (const declaration& input : source_.inputs) take_input(input.value);
    for (std::size_t k = 0; k < known_.order().size(); ++k) {
      if (result<> goes_on = report_progress(monitor, "streaming", k, known_.order().size()); !goes_on) return goes_on;
      const node& op = source_.nodes[to_index(known_.order()[k])];
      take_node(op);
      if (attends_) take_lookup(op);
      if (obstacles != nullptr) pass_over(op, *obstacles);
    }
    once_.write();
    return {};
  }

  /// Why some output cannot be streamed. A cause that no other chunk would remove comes first.
  [[nodiscard]] std::optional<stream_refusal> refusal() const {
    std::optional<stream_refusal> out;
    for (const declaration& output : source_.outputs) {
      std::optional<stream_refusal> own = refusal_of(output.value);
      if (own && (!out || (out->misfit > 1 && own->misfit == 1))) out = std::move(own);
    }
    return out;
  }

  /// By how much the chunk has to be multiplied for the first node that it does not fit; 1 if there is none.
  [[nodiscard]] std::int64_t first_misfit() const {
    for (std::size_t k = 0; k < values_.size(); ++k)
      if (const auto* found = get<stream_refusal>(static_cast<value_id>(k)); found != nullptr && found->misfit > 1)
        return found->misfit;
    return 1;
  }

  [[nodiscard]] const streamed_value* streamed(value_id id) const override {
    return id != value_id::none ? get<streamed_value>(id) : nullptr;
  }
  /// Null unless the value is made from the end of a signal.
  [[nodiscard]] const signal_end* end_of(value_id id) const {
    return id != value_id::none ? std::get_if<signal_end>(&values_[to_index(id)]) : nullptr;
  }
  [[nodiscard]] bool is_fixed(value_id id) const override { return is_timeless(id) && !latest_start({id}); }
  [[nodiscard]] error obstacle(value_id id) const override {
    if (const auto* found = get<stream_refusal>(id)) return found->why;
    return failure({"attention cannot be streamed: ", quote(source_.values.name(id)),
                    " depends on the whole signal, or does not run along with its queries and keys"});
  }
  [[nodiscard]] stream_writer& writer() { return out_; }
  [[nodiscard]] double mildest_mask() const { return attention_.mildest_mask(); }

 private:
  /// It does not grow with time, and keeps its name in the streaming model.
  struct timeless {
    std::optional<signal_start> start{};  // if it is made from the start of a signal
  };
  /// It does not grow with time, but depends on the length of the whole.
  struct from_length {};
  /// Two of its dims grow with time. `attention_streamer` computes what is needed of it.
  struct paired {
    const node* origin;  // the first node on its way that made such a value
  };
  // The last two are large, and the refusals are shared.
  using standing = std::variant<timeless, from_length, paired, signal_end, std::shared_ptr<const streamed_value>,
                                std::shared_ptr<const stream_refusal>>;

  template <class T> [[nodiscard]] const T* get(value_id id) const {
    const auto* found = std::get_if<std::shared_ptr<const T>>(&values_[to_index(id)]);
    return found != nullptr ? found->get() : nullptr;
  }
  [[nodiscard]] bool is_timeless(value_id id) const {
    return id == value_id::none || std::holds_alternative<timeless>(values_[to_index(id)]);
  }
  [[nodiscard]] bool depends_on_time(expr size) const { return mentions(simplified(size), out_.time()); }
  [[nodiscard]] bool grows(value_id id) const {
    return std::ranges::any_of(known_[id].dims, [&](expr size) { return depends_on_time(size); });
  }

  [[nodiscard]] bool is_paired(value_id id) const {
    return id != value_id::none && std::holds_alternative<paired>(values_[to_index(id)]);
  }
  [[nodiscard]] bool is_paired(const node& op) const {
    return op.outputs.size() == 1 &&
           std::ranges::count_if(known_[op.outputs[0]].dims, [&](expr size) { return depends_on_time(size); }) == 2;
  }

  [[nodiscard]] std::optional<signal_start> latest_start(const value_list& ids) const {
    std::optional<signal_start> out;
    for (const value_id id : ids) {
      const timeless* own = id != value_id::none ? std::get_if<timeless>(&values_[to_index(id)]) : nullptr;
      if (own == nullptr || !own->start) continue;
      const signal_start other = out.value_or(signal_start{});
      out = {std::max(own->start->step, other.step), std::max(own->start->depth, other.depth)};
    }
    return out;
  }

  /// A signal that meets such a value is arbitrary until that is there.
  [[nodiscard]] static streamed_value waiting_for(signal_start start, streamed_value signal) {
    signal.first_step = std::max(signal.first_step, start.step);
    signal.reach.at_start = std::max(signal.reach.at_start, start.depth);
    return signal;
  }

  [[nodiscard]] std::optional<stream_refusal> refusal_of(value_id output) const {
    if (is_fixed(output) || end_of(output) != nullptr) return std::nullopt;
    if (const auto* found = get<stream_refusal>(output)) return *found;
    if (const auto* found = std::get_if<paired>(&values_[to_index(output)]))
      return stream_refusal{failure_at(source_, *found->origin,
                                       {" cannot be streamed: two of its dims grow with time, and reach an output"})};
    if (streamed(output) != nullptr && !streamed(output)->is_folded()) return std::nullopt;
    return stream_refusal{failure({"the output ", quote(source_.values.name(output)), " cannot be streamed: ",
                                   streamed(output) != nullptr ? "time is folded together with another of its dims"
                                   : is_timeless(output)       ? "it is made from the start of the signal alone"
                                                               : "it depends on the length of the whole signal"})};
  }

  /// An input may run at another rate than time, if its length is in proportion.
  void take_input(value_id id) {
    if (!grows(id)) return;
    shape dims = known_[id].dims;
    for (expr& size : dims) size = simplified(size);
    const auto is_time = [&](expr size) { return depends_on_time(size); };
    const auto dim = to_index(std::ranges::find_if(dims, is_time) - dims.begin());
    const auto refuse = [&](text_parts why, std::int64_t misfit = 1) {
      const error fault =
          failure({"the input ", quote(source_.values.name(id)), " of ", dims, " cannot be streamed: ", concat(why)});
      values_[to_index(id)] = std::make_shared<const stream_refusal>(stream_refusal{fault, misfit});
    };
    if (std::ranges::count_if(dims, is_time) > 1) return refuse({"two of its dims grow with time"});
    const std::optional<growth> trend = growth::of(dims[dim], out_.time());
    if (!trend || !trend->is_proportional()) return refuse({"its length is not in proportion to ", out_.time()});
    const std::int64_t gained = out_.input_chunk() * trend->gain();
    if (gained % trend->period() != 0 || gained / trend->period() > limits::stream_chunk)
      return refuse({"no chunk of it matches ", out_.input_chunk(), " of ", out_.time()},
                    trend->period() / std::gcd(gained, trend->period()));
    const timing when{.dim = dim, .chunk = gained / trend->period(), .length = dims[dim]};
    values_[to_index(id)] = std::make_shared<const streamed_value>(out_.stored(id, known_[id].type, dims, when));
  }

  void set_outputs(const node& op, const standing& how) {
    for (const value_id id : op.outputs)
      if (id != value_id::none) values_[to_index(id)] = how;
  }
  [[nodiscard]] standing refused(const node& op, std::string_view reason, std::int64_t misfit = 1) const {
    return std::make_shared<const stream_refusal>(
        stream_refusal{failure_at(source_, op, {" cannot be streamed: ", reason}), misfit});
  }

  void take_node(const node& op) {
    const value_list reads = values_read(source_, op);
    const inference_table::row row = known_.operator_of(op);
    const bool is_random = row && row.decl->random && !row.entry->properties.random_in_training;
    if (is_random)
      return set_outputs(op, refused(op, "it may draw random numbers, which would be others in each step"));
    if (std::ranges::all_of(reads, [&](value_id id) { return is_timeless(id); })) {
      if (!attends_ || latest_start(reads) || !once_.take(op)) out_.insert(op);
      return set_outputs(op, timeless{latest_start(reads)});
    }
    if (take_sizes(op) || take_late(op, reads)) return;
    if (is_paired(op)) {
      const auto earlier = std::ranges::find_if(reads, [&](value_id id) { return is_paired(id); });
      return set_outputs(op, earlier != reads.end() ? values_[to_index(*earlier)] : paired{&op});
    }
    const stream_refusal* cause = nullptr;
    for (const value_id id : reads) {
      const stream_refusal* own = id != value_id::none ? get<stream_refusal>(id) : nullptr;
      if (own != nullptr && (cause == nullptr || (cause->misfit > 1 && own->misfit == 1))) {
        cause = own;
        set_outputs(op, values_[to_index(id)]);
      }
    }
    if (cause != nullptr) return;
    const bool reads_signal =
        std::ranges::any_of(reads, [&](value_id id) { return streamed(id) != nullptr || is_paired(id); });
    if (!reads_signal && std::ranges::none_of(op.outputs, [&](value_id id) { return grows(id); }))
      return set_outputs(op, from_length{});
    if (const std::string gap = gap_in(op); !gap.empty()) return set_outputs(op, refused(op, gap));
    stream_node(op);
  }

  void pass_over(const node& op, stream_obstacles& obstacles) {
    const value_id first = op.outputs.empty() ? value_id::none : op.outputs[0];
    if (first == value_id::none || !known_[first].from_data) return;
    const auto* refusal = get<stream_refusal>(first);
    const bool is_obstacle = refusal != nullptr && refusal->misfit == 1;
    obstacles.add(op, values_read(source_, op), is_obstacle ? &refusal->why : nullptr, streamed(first) != nullptr);
    for (const value_id id : is_obstacle ? op.outputs : value_list()) {
      if (id == value_id::none || !is_exact(known_[id])) continue;
      const shape dims = known_.space().refreshed(known_[id]).dims;
      const auto dim =
          to_index(std::ranges::find_if(dims, [&](expr size) { return depends_on_time(size); }) - dims.begin());
      const std::optional<growth> trend = dim < dims.size() ? growth::of(dims[dim], out_.time()) : std::nullopt;
      const std::int64_t gained = trend ? out_.input_chunk() * trend->gain() : 0;
      if (dim == dims.size())
        values_[to_index(id)] = timeless{};
      else if (trend && gained > 0 && gained % trend->period() == 0)
        values_[to_index(id)] = std::make_shared<const streamed_value>(out_.stored(
            id, known_[id].type, dims, {.dim = dim, .chunk = gained / trend->period(), .length = dims[dim]}));
    }
  }

  /// A node that was refused may still be a view.
  void take_lookup(const node& op) {
    const value_id id = op.outputs.size() == 1 ? op.outputs[0] : value_id::none;
    if (id == value_id::none || get<stream_refusal>(id) == nullptr || !known_[id].from_data || !grows(id) ||
        !gap_in(op).empty())
      return;
    const auto maker_of = [&](value_id value) { return attention_.maker_of(value); };
    const auto signal_of = [&](value_id value) { return streamed(value); };
    if (std::optional<streamed_value> view = as_view_of_signal(known_, op, formulas_, out_, maker_of, signal_of))
      values_[to_index(id)] = std::make_shared<const streamed_value>(std::move(*view));
  }

  /// What is made from the end of a signal is made in every step, and is right once that has come.
  [[nodiscard]] bool take_late(const node& op, const value_list& reads) {
    signal_end latest{latest_start(reads).value_or(signal_start{}).step};
    for (const value_id id : reads) {
      if (end_of(id) == nullptr && !is_timeless(id)) return false;
      if (end_of(id) != nullptr) latest = latest.covering(*end_of(id));
    }
    out_.insert(op);
    set_outputs(op, latest);
    return true;
  }

  /// An output whose elements are formulas needs none of the node's inputs.
  [[nodiscard]] bool take_sizes(const node& op) {
    if (op.outputs.size() != 1) return false;
    const fact& sizes = known_[op.outputs[0]];
    if (!sizes.has_value || sizes.from_data || !is_integer(sizes.type)) return false;
    std::vector<expr> formulas;
    for (const element size : sizes.value) formulas.push_back(simplified(size.integer()));
    if (!std::ranges::all_of(formulas, is_computable)) return false;
    if (std::ranges::any_of(formulas, [&](expr size) { return depends_on_time(size); })) {
      set_outputs(op, from_length{});
    } else {
      const value_id shaped = out_.reshaped(out_.integers(formulas), sizes.dims);
      emit_into<onnx::Cast>(out_, op.outputs, {shaped}, {{"to", static_cast<std::int64_t>(sizes.type)}});
    }
    return true;
  }

  /// What is not known of a node that has to be; empty if nothing.
  [[nodiscard]] std::string gap_in(const node& op) const {
    if (!known_.operator_of(op)) return known_.operators().resolve(op, known_.rules()).obstacle();
    for (const value_id id : op.outputs) {
      if (id == value_id::none) continue;
      const fact& output = known_[id];
      if (output.kind == value_kind::tensor && !is_portable(output.type))
        return concat({"runtimes cannot cut and join its output of ", output.type});
      if (!output.ranked ||
          !std::ranges::all_of(output.dims, [](expr size) { return is_computable(simplified(size)); }))
        return concat({"the shape of its output, ", output, ", is no formula in the sizes of the inputs"});
    }
    return values_read(source_, op).size() > op.inputs.size() ? "it has subgraphs" : "";
  }

  /// The last state of a recurrence takes nodes of its own, and exporters list it whether it is read or not.
  [[nodiscard]] node without_unread_states(node op) const {
    for (std::size_t port = 1; port < op.outputs.size(); ++port)
      if (value_id& id = op.outputs[port]; id != value_id::none && !read_.contains(id) && !grows(id))
        id = value_id::none;
    return op;
  }

  void stream_node(const node& whole) {
    const node op = without_unread_states(whole);
    streamed_node subject{&out_, &op, {}, {}, std::vector<std::optional<streamed_value>>(op.outputs.size())};
    const std::optional<signal_start> start = latest_start(op.inputs);
    std::deque<streamed_value> waiting;
    for (const value_id id : op.inputs) {
      const streamed_value* signal = streamed(id);
      subject.streamed.push_back(signal != nullptr && start ? &waiting.emplace_back(waiting_for(*start, *signal))
                                                            : signal);
      if (end_of(id) != nullptr) subject.late_inputs[subject.timeless.size()] = *end_of(id);
      subject.timeless.push_back(is_timeless(id) ? id : value_id::none);
    }
    node_call asked(known_, known_.rules(), op);
    const step_context c(asked.state, subject);
    const auto is_open = [&] {
      return c.ok() && !subject.start && subject.late_outputs.empty() &&
             std::ranges::none_of(subject.outputs, [](const auto& given) { return given.has_value(); });
    };
    if (std::ranges::any_of(op.inputs, [&](value_id id) { return is_paired(id); })) {
      if (const result<> planned = attention_.run(c, op); !planned)
        return set_outputs(op, std::make_shared<const stream_refusal>(stream_refusal{planned.error()}));
    } else if (const streaming_table::row own = known_.operators().resolve(op, rules_).row;
               own && own.entry->rule != nullptr) {
      if (out_.takes_any_chunk() && !own.entry->takes_any_chunk)
        c.unsupported({"its stream rule takes only a fixed chunk"});
      own.entry->rule(c);
    }
    const streamed_value* first = op.inputs.empty() ? nullptr : subject.streamed[0];
    // What is repeated along a folded dim has no known order, so it goes by its axes.
    if (is_open() && known_.properties_of(op).reshaping && first != nullptr && first->outer.known())
      stream_reshape(c, *first);
    if (is_open()) axis_streamer(known_, inferers_, c, subject).run();

    if (!c.ok()) return set_outputs(op, refused(op, asked.state.reason, subject.misfit));
    if (subject.start) return set_outputs(op, timeless{subject.start});
    for (std::size_t port = 0; port < op.outputs.size(); ++port)
      if (op.outputs[port] != value_id::none)
        values_[to_index(op.outputs[port])] = subject.late_outputs.contains(port)
                                                  ? subject.late_outputs.at(port)
                                                  : standing_of(op, std::move(subject.outputs[port]), start);
  }

  /// Of an output for which the rule has `given` this. `start` is there if the node reads the start of a signal.
  [[nodiscard]] standing standing_of(const node& op, std::optional<streamed_value> given,
                                     std::optional<signal_start> start) const {
    if (!given) return refused(op, "this output of it needs the whole signal");
    if (start) {
      if (given->views == 0 && given->delay < start->step * given->chunk)
        return refused(op, "it would need the start of a signal before that has come");
      given = waiting_for(*start, std::move(*given));
      given->reach.history = std::numeric_limits<double>::infinity();
    }
    return std::make_shared<const streamed_value>(std::move(*given));
  }

  const analysis& known_;
  const graph& source_;
  const slicing_table& inferers_;
  const streaming_table& rules_;
  stream_writer out_;
  std::vector<standing> values_;
  index_formulas formulas_;
  attention_streamer attention_;
  first_step_work once_;
  std::unordered_set<value_id> read_;
  bool attends_ = false;
};

}  // namespace graft::detail
