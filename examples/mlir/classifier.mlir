// Two convolutions, a pool and a dense layer, of which only the types of the inputs are known.
func.func @classify(%image: tensor<?x3x?x?xf32> {onnx.dim_params = "0:batch,2:height,3:width"},
                    %w1: tensor<8x3x3x3xf32>, %w2: tensor<16x8x5x5xf32>, %w3: tensor<16x10xf32>)
    -> (tensor<*xf32>, index, index) {
  %none = "onnx.NoValue"() : () -> none
  %0 = "onnx.Conv"(%image, %w1, %none) {pads = [1, 1, 1, 1], strides = [2, 2]}
      : (tensor<?x3x?x?xf32>, tensor<8x3x3x3xf32>, none) -> tensor<*xf32>
  %1 = "onnx.Relu"(%0) : (tensor<*xf32>) -> tensor<*xf32>
  %2 = "onnx.Conv"(%1, %w2) {pads = [2, 2, 2, 2]} : (tensor<*xf32>, tensor<16x8x5x5xf32>) -> tensor<*xf32>
  %begin = "onnx.Constant"() {value = dense<0> : tensor<1xi64>} : () -> tensor<1xi64>
  %end = "onnx.Constant"() {value = dense<32> : tensor<1xi64>} : () -> tensor<1xi64>
  %axis = "onnx.Constant"() {value = dense<2> : tensor<1xi64>} : () -> tensor<1xi64>
  %3 = "onnx.Slice"(%2, %begin, %end, %axis) : (tensor<*xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<*xf32>
  %4 = "onnx.GlobalAveragePool"(%3) : (tensor<*xf32>) -> tensor<*xf32>
  %5 = "onnx.Flatten"(%4) {axis = 1 : si64} : (tensor<*xf32>) -> tensor<*xf32>
  %6 = "onnx.MatMul"(%5, %w3) : (tensor<*xf32>, tensor<16x10xf32>) -> tensor<*xf32>
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %rows = tensor.dim %3, %c2 : tensor<*xf32>
  %columns = tensor.dim %3, %c3 : tensor<*xf32>
  return %6, %rows, %columns : tensor<*xf32>, index, index
}
