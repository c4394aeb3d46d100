// What GE's operators become where their prototypes lack a type. Each is exact, or else refuses.
//
// These are lowerings of GE's operators into GE, so they apply to what any lowering emits, if the table lists the
// operator. An Einsum in float64 becomes a product with a dim for every label, which can take much memory.
#pragma once

#include <graft/targets/ge/movement.hpp>

namespace graft {

namespace ge {
/// The signed type holds every value of the operands, or of uint64 the bits. The Cast back wraps as the operator would.
template <operator_type Op> struct in_signed_integers {
  static void apply(builder c) {
    const dtype wide = info(c.type(0)).bits < 32 ? dtype::int32 : dtype::int64;
    c.result(cast(c, emit<Op>(c, {cast(c, c.in(0), wide), cast(c, c.in(1), wide)}), c.output(0).type));
  }
};

/// With the top bit flipped, the bits of uint64 numbers have the same order as int64 numbers.
[[nodiscard]] inline term top_bit_flipped(builder c, term x) {
  return emit<BitwiseXor>(c, {cast(c, x, dtype::int64), c.index(int64_min)});
}

template <operator_type Op> struct ordered_as_signed {
  static void apply(builder c) {
    if (c.type(0) != dtype::uint64) return in_signed_integers<Op>::apply(c);
    const term chosen = emit<Op>(c, {top_bit_flipped(c, c.in(0)), top_bit_flipped(c, c.in(1))});
    c.result(cast(c, top_bit_flipped(c, chosen), dtype::uint64));
  }
};

enum class division_result : std::uint8_t { quotient, remainder };

template <operator_type Op, division_result Wanted> struct divided_as_signed {
  static void apply(builder c) {
    if (c.type(0) != dtype::uint64) return in_signed_integers<Op>::apply(c);
    const term dividend = cast(c, c.in(0), dtype::int64), divisor = cast(c, c.in(1), dtype::int64);
    const auto rest_after = [&](term quotient) { return subtract(c, dividend, multiply(c, quotient, divisor)); };
    // Half the dividend fits int64, and twice its quotient is at most 1 short. So is 0, for a divisor that does not
    // fit.
    const term half = cast(c, emit<RightShift>(c, {c.in(0), number(c, 1, c.in(0))}), dtype::int64);
    const term guess =
        emit<SelectV2>(c, {emit<Less>(c, {divisor, c.index(0)}), c.index(0), scaled(c, divide(c, half, divisor), 2)});
    const term is_short = emit<GreaterEqual>(c, {top_bit_flipped(c, rest_after(guess)), top_bit_flipped(c, divisor)});
    const term quotient = add(c, guess, cast(c, is_short, dtype::int64));
    c.result(cast(c, Wanted == division_result::quotient ? quotient : rest_after(quotient), dtype::uint64));
  }
};

/// Over no elements, the extremes of uint8 stand for the right truth values.
template <operator_type Op> struct reduced_as_bytes {
  static void apply(builder c) {
    const term extreme = c.add(Op::decl, {cast(c, c.in(0), dtype::uint8), c.in(1)}, c.all_attributes())[0];
    c.result(cast(c, extreme, dtype::boolean));
  }
};

/// The integers of fewer than 8 bits in `packed`, each in an int8. The first has the lowest bits of a byte.
[[nodiscard]] inline result<tensor> unpacked(const tensor& packed, std::size_t count) {
  const result<blob> bytes = packed.bytes();
  if (!bytes) return bytes.error();
  const std::size_t bits = to_index(info(packed.type).bits), range = std::size_t{1} << bits;
  if (count > bytes->size() * 8 / bits) return failure({"its constant has too few bytes"});
  std::string wide(count, '\0');
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t byte = static_cast<unsigned char>(bytes->view()[k * bits / 8]);
    const std::size_t field = (byte >> (k * bits % 8)) % range;
    wide[k] = static_cast<char>(packed.type != dtype::uint2 && field >= range / 2 ? field - range : field);
  }
  return tensor{dtype::int8, packed.dims, blob(std::move(wide))};
}

/// An operand of an Einstein sum, with one dim for each of `all` labels, in their order.
[[nodiscard]] inline term aligned_to_labels(builder c, term x, integer_list labels, const integer_list& all) {
  const auto place_of = [&](std::int64_t label) { return to_index(std::ranges::find(labels, label) - labels.begin()); };
  for (std::size_t k = labels.size(); k-- > 0;) {
    const std::size_t first = place_of(labels[k]);
    if (first == k) continue;
    const term steps = positions(c, dim_of(c, x, k));
    const term on_diagonal = emit<Equal>(c, {along(c, steps, first, labels.size()), along(c, steps, k, labels.size())});
    x = reduce<ReduceSum>(c, emit<SelectV2>(c, {on_diagonal, x, number(c, 0, x)}), {to_signed(k)}, false);
    labels.erase(k);
  }
  integer_list order, missing;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (labels.contains(all[k]))
      order.push_back(to_signed(place_of(all[k])));
    else
      missing.push_back(to_signed(k));
  }
  return unsqueeze(c, std::ranges::is_sorted(order) ? x : transpose(c, x, order), missing);
}
}  // namespace ge

template <> struct lowering<ge::Add, ge::target> : ge::in_signed_integers<ge::Add> {};
template <> struct lowering<ge::Equal, ge::target> : ge::in_signed_integers<ge::Equal> {};
template <> struct lowering<ge::Mul, ge::target> : ge::in_signed_integers<ge::Mul> {};
template <> struct lowering<ge::Sub, ge::target> : ge::in_signed_integers<ge::Sub> {};
template <> struct lowering<ge::Maximum, ge::target> : ge::ordered_as_signed<ge::Maximum> {};
template <> struct lowering<ge::Minimum, ge::target> : ge::ordered_as_signed<ge::Minimum> {};
template <>
struct lowering<ge::TruncateDiv, ge::target> : ge::divided_as_signed<ge::TruncateDiv, ge::division_result::quotient> {};
template <>
struct lowering<ge::FloorMod, ge::target> : ge::divided_as_signed<ge::FloorMod, ge::division_result::remainder> {};
template <> struct lowering<ge::Mod, ge::target> : ge::divided_as_signed<ge::Mod, ge::division_result::remainder> {};
template <> struct lowering<ge::ReduceMax, ge::target> : ge::reduced_as_bytes<ge::ReduceMax> {};
template <> struct lowering<ge::ReduceMin, ge::target> : ge::reduced_as_bytes<ge::ReduceMin> {};

template <> struct lowering<ge::ReduceLogSumExp, ge::target> {
  static void apply(lowering_context<ge::ReduceLogSumExp> c) {
    const auto reduced = [&]<class Op>(Op, term x, bool keep_dims) -> term {
      return emit<Op>(c, {x, c.in(1)},
                      {{"keep_dims", keep_dims}, {"noop_with_empty_axes", c.attr<bool>("noop_with_empty_axes")}});
    };
    // Taking the largest element out keeps Exp from overflowing. An infinite one would turn itself into NaN.
    const term x = c.in(0);
    const double most = std::numeric_limits<double>::max();
    const term top =
        emit<ge::ClipByValue>(c, {reduced(ge::ReduceMax(), x, true), ge::number(c, -most, x), ge::number(c, most, x)});
    const term sum = reduced(ge::ReduceSum(), emit<ge::Exp>(c, {ge::subtract(c, x, top)}), true);
    const term out = ge::add(c, emit<ge::Log>(c, {sum}), top);
    c.result(c.attr<bool>("keep_dims") ? out : reduced(ge::ReduceSum(), out, false));
  }
};

template <> struct lowering<ge::Einsum, ge::target> {
  static void apply(lowering_context<ge::Einsum> c) {
    const math::einsum_labels labels = math::parse_einsum(c, c.text("equation"));
    integer_list all = labels.output;
    for (const integer_list& operand : labels.inputs)
      for (const std::int64_t label : operand)
        if (!all.contains(label) && all.size() <= limits::rank) all.push_back(label);
    if (all.size() > limits::rank) return c.unsupported({"it has more than ", limits::rank, " labels"});
    term out = term::none;
    for (std::size_t port = 0; port < labels.inputs.size() && c.ok(); ++port) {
      const term operand = ge::aligned_to_labels(c, c.in(port), labels.inputs[port], all);
      out = port == 0 ? operand : ge::multiply(c, out, operand);
    }
    const integer_list summed = math::count_up(labels.output.size(), all.size());
    c.result(summed.empty() ? out : ge::reduce<ge::ReduceSum>(c, out, summed, false));
  }
};

template <> struct lowering<ge::Cast, ge::target> {
  static void apply(lowering_context<ge::Cast> c) {
    const dtype from = c.type(0), to = c.output(0).type;
    if (ge::Cast::decl.lacking_outputs.contains(to)) return c.unsupported({"its prototype does not give ", to});
    const tensor* weight = c.input(0).constant;
    if (weight == nullptr || info(from).bits >= 8) return c.unsupported({"its prototype does not take ", from});
    result<tensor> wide = ge::unpacked(*weight, to_index(c.input(0).count().value_or(int64_max)));
    if (!wide) return c.unsupported({wide.error().message});
    c.result(ge::cast(c, c.constant(std::move(*wide)), to));
  }
};

}  // namespace graft
