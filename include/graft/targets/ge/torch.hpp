// torch_npu's layers, slices and quantization.
//
// NPUGru and NPULstm lower with one layer, one direction and the steps first. NPUDropoutWithAddSoftmax becomes a
// softmax and a mask of ones, and the second output of NPUDeformableConv2d is a 0. NPUDtypeCast does not lower, since
// GE's plugin gives its Cast no type.
#pragma once

#include <graft/ops/npu/quantization.hpp>
#include <graft/ops/npu/recurrent.hpp>
#include <graft/ops/npu/torch.hpp>
#include <graft/targets/ge/terms.hpp>

namespace graft {

namespace ge {
[[nodiscard]] inline term fed(builder c, std::size_t port) { return is_fed(c, port) ? c.in(port) : term::none; }

/// The node as `kernel`, with the attributes that they share and without the empty tensors at its optional ports.
inline void stand_for(builder c, const schema& kernel) {
  terms inputs = c.all_inputs();
  for (std::size_t port = 0; port < inputs.size(); ++port)
    if (kernel.inputs[port].optional) inputs[port] = fed(c, port);
  c.results(c.add(kernel, inputs, c.shared_attributes(kernel)));
}
}  // namespace ge

template <npu::stand_in Op> struct lowering<Op, ge::target> {
  static void apply(builder c) { ge::stand_for(c, Op::kernel::decl); }
};

template <std::derived_from<npu::NPUFormatCast> Op> struct lowering<Op, ge::target> : becomes<ge::Identity> {};

template <std::derived_from<npu::NPUDeformableConv2d> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const integer_list dilations = c.given("dilations") ? c.list("dilations") : integer_list{1, 1, 1, 1};
    c.result(emit<ge::DeformableConv2D>(c, {c.in(0), c.in(1), c.in(2), ge::fed(c, 3)},
                                        {{"strides", c.list("strides")},
                                         {"pads", c.list("paddings")},
                                         {"dilations", dilations},
                                         {"groups", c.integer("groups")},
                                         {"data_format", "NCHW"},
                                         {"deformable_groups", c.integer("deformable_groups")},
                                         {"modulated", c.flag("modulated")}}));
    // Only training reads the samples, and GE's operator does not return them.
    if (c.output(1).present()) c.result(1, ge::number(c, 0, c.in(0)));
  }
};

template <std::derived_from<npu::NPUDropoutWithAddSoftmax> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const term sum = ge::add(c, c.in(1), ge::scaled(c, c.in(0), static_cast<double>(c.template attr<float>("alpha"))));
    const term softmax = emit<ge::SoftmaxV2>(c, {sum}, {{"axes", integer_list{c.integer("dim")}}});
    const term all_kept = emit<ge::Fill>(c, {ge::shape_of(c, sum), c.constant(make_scalar<std::uint8_t>(1))});
    c.results({all_kept, softmax, softmax});
  }
};

template <std::derived_from<npu::NPUGroupNormSilu> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.results(emit<ge::GroupNormSilu>(c, {c.in(0), ge::fed(c, 1), ge::fed(c, 2)},
                                      {{"num_groups", npu::group_count(c)}, {"eps", c.template attr<float>("eps")}})
                  .all);
  }
};

template <std::derived_from<npu::NPUIndexing> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const terms inputs{c.in(0), c.constant(c.list("begins")), c.constant(c.list("ends")),
                       c.constant(c.list("strides"))};
    c.results(c.add(ge::StridedSlice::decl, inputs, c.shared_attributes(ge::StridedSlice::decl)));
  }
};

template <std::derived_from<npu::NPUScatter> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<ge::ArgMaxGrad>(c, {c.in(0), c.in(1), c.in(2)}, {{"dimension", c.integer("dim")}}));
  }
};

template <std::derived_from<npu::NPUSlice> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<ge::Slice>(c, {c.in(0), c.constant(c.list("offsetss")), c.constant(c.list("sizes"))}));
  }
};

template <std::derived_from<npu::NPUAntiQuant> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<ge::AscendAntiQuantV2>(c, {c.in(0), c.in(1), ge::fed(c, 2)}, {{"dst_type", c.integer("dst_dtype")}}));
  }
};

template <std::derived_from<npu::NPUAscendQuantV2> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<ge::AscendQuantV2>(c, {c.in(0), c.in(1), ge::fed(c, 2)},
                                     {{"dst_type", c.integer("dtype")}, {"axis", c.integer("axis")}}));
  }
};

template <std::derived_from<npu::NPUQuantize> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<ge::Quantize>(c, {c.in(0), c.in(1), ge::fed(c, 2)},
                                {{"dtype", npu::torch_type(c.integer("dtype")).first}, {"axis", c.integer("axis")}}));
  }
};

template <std::derived_from<npu::NPUSignBitsUnpack> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<ge::SignBitsUnpack>(c, {c.in(0)},
                                      {{"size", c.integer("size")}, {"dtype", from_ge_number(c.integer("dtype"))}}));
  }
};

template <std::derived_from<npu::NPUGru> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    (void)npu::layer_steps(c);
    c.results(emit<ge::DynamicGRUV2>(c, {c.in(0), c.in(2), c.in(3), ge::fed(c, 4), ge::fed(c, 5), term::none, c.in(1)},
                                     {{"gate_order", "rzh"}})
                  .all);
  }
};

template <std::derived_from<npu::NPULstm> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    (void)npu::layer_steps(c);
    const term lengths = c.flag("flagSeq") ? ge::fed(c, 3) : term::none;
    c.results(emit<ge::DynamicRNN>(c, {c.in(0), c.in(1), c.in(2), lengths, ge::fed(c, 4), ge::fed(c, 5)},
                                   {{"direction", c.flag("direction") ? "REDIRECTIONAL" : "UNIDIRECTIONAL"},
                                    {"gate_order", "ifjo"},
                                    {"is_training", c.flag("train")}})
                  .all);
  }
};

template <std::derived_from<npu::NPULstmCell> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    term bias = term::none;
    for (const std::size_t port : {5U, 6U})
      if (c.flag("hasBias") && ge::is_fed(c, port))
        bias = bias == term::none ? c.in(port) : ge::add(c, bias, c.in(port));
    const term x = ge::unsqueeze(c, c.in(0), {0}), h = ge::unsqueeze(c, c.in(3), {0}),
               cell = ge::unsqueeze(c, c.in(4), {0});
    c.results(
        emit<ge::DynamicRNNV2>(c, {x, c.in(1), c.in(2), bias, term::none, h, cell}, {{"gate_order", "ifco"}}).all);
  }
};

}  // namespace graft
