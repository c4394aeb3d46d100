// The names of the fields of ONNX's and GE's messages, which only their text form needs. See `text_schema`.
#pragma once

#include <string_view>

namespace graft::detail {

inline constexpr std::string_view onnx_text_fields = R"(
ModelProto: int ir_version 1  OperatorSetIdProto* opset_import 8  bytes producer_name 2  bytes producer_version 3
    bytes domain 4  int model_version 5  bytes doc_string 6  GraphProto graph 7
    StringStringEntryProto* metadata_props 14  TrainingInfoProto* training_info 20  FunctionProto* functions 25
    DeviceConfigurationProto* configuration 26
OperatorSetIdProto: bytes domain 1  int version 2
GraphProto: NodeProto* node 1  bytes name 2  TensorProto* initializer 5  SparseTensorProto* sparse_initializer 15
    bytes doc_string 10  ValueInfoProto* input 11  ValueInfoProto* output 12  ValueInfoProto* value_info 13
    TensorAnnotation* quantization_annotation 14  StringStringEntryProto* metadata_props 16
NodeProto: bytes* input 1  bytes* output 2  bytes name 3  bytes op_type 4  bytes domain 7  bytes overload 8
    AttributeProto* attribute 5  bytes doc_string 6  StringStringEntryProto* metadata_props 9
    NodeDeviceConfigurationProto* device_configurations 10
AttributeProto: bytes name 1  bytes ref_attr_name 21  bytes doc_string 13  AttributeType type 20  float f 2  int i 3
    bytes s 4  TensorProto t 5  GraphProto g 6  SparseTensorProto sparse_tensor 22  TypeProto tp 14  float* floats 7
    int* ints 8  bytes* strings 9  TensorProto* tensors 10  GraphProto* graphs 11
    SparseTensorProto* sparse_tensors 23  TypeProto* type_protos 15
AttributeType: = UNDEFINED 0  = FLOAT 1  = INT 2  = STRING 3  = TENSOR 4  = GRAPH 5  = SPARSE_TENSOR 11
    = TYPE_PROTO 13  = FLOATS 6  = INTS 7  = STRINGS 8  = TENSORS 9  = GRAPHS 10  = SPARSE_TENSORS 12
    = TYPE_PROTOS 14
TensorProto: int* dims 1  int data_type 2  TensorProto.Segment segment 3  float* float_data 4  int* int32_data 5
    bytes* string_data 6  int* int64_data 7  bytes name 8  bytes doc_string 12  bytes raw_data 9
    StringStringEntryProto* external_data 13  DataLocation data_location 14  double* double_data 10
    int* uint64_data 11  StringStringEntryProto* metadata_props 16
DataLocation: = DEFAULT 0  = EXTERNAL 1
TensorProto.Segment: int begin 1  int end 2
StringStringEntryProto: bytes key 1  bytes value 2
SparseTensorProto: TensorProto values 1  TensorProto indices 2  int* dims 3
TypeProto: TypeProto.Tensor tensor_type 1  TypeProto.Sequence sequence_type 4  TypeProto.Map map_type 5
    TypeProto.Optional optional_type 9  TypeProto.SparseTensor sparse_tensor_type 8  TypeProto.Opaque opaque_type 7
    bytes denotation 6
TypeProto.Tensor: int elem_type 1  TensorShapeProto shape 2
TensorShapeProto: TensorShapeProto.Dimension* dim 1
TensorShapeProto.Dimension: int dim_value 1  bytes dim_param 2  bytes denotation 3
TypeProto.Sequence: TypeProto elem_type 1
TypeProto.Map: int key_type 1  TypeProto value_type 2
TypeProto.Optional: TypeProto elem_type 1
TypeProto.SparseTensor: int elem_type 1  TensorShapeProto shape 2
TypeProto.Opaque: bytes domain 1  bytes name 2
NodeDeviceConfigurationProto: bytes configuration_id 1  ShardingSpecProto* sharding_spec 2  int pipeline_stage 3
ShardingSpecProto: bytes tensor_name 1  int* device 2  IntIntListEntryProto* index_to_device_group_map 3
    ShardedDimProto* sharded_dim 4
IntIntListEntryProto: int key 1  int* value 2
ShardedDimProto: int axis 1  SimpleShardedDimProto* simple_sharding 2
SimpleShardedDimProto: int dim_value 1  bytes dim_param 2  int num_shards 3
ValueInfoProto: bytes name 1  TypeProto type 2  bytes doc_string 3  StringStringEntryProto* metadata_props 4
TensorAnnotation: bytes tensor_name 1  StringStringEntryProto* quant_parameter_tensor_names 2
TrainingInfoProto: GraphProto initialization 1  GraphProto algorithm 2
    StringStringEntryProto* initialization_binding 3  StringStringEntryProto* update_binding 4
FunctionProto: bytes name 1  bytes* input 4  bytes* output 5  bytes* attribute 6  AttributeProto* attribute_proto 11
    NodeProto* node 7  bytes doc_string 8  OperatorSetIdProto* opset_import 9  bytes domain 10  bytes overload 13
    ValueInfoProto* value_info 12  StringStringEntryProto* metadata_props 14
DeviceConfigurationProto: bytes name 1  int num_devices 2  bytes* device 3
)";

inline constexpr std::string_view ge_text_fields = R"(
ModelDef: bytes name 1  int version 2  bytes custom_version 3  GraphDef* graph 7  AttrEntry* attr 11
    AttrGroups attr_groups 12
GraphDef: bytes name 1  bytes* input 4  bytes* output 5  OpDef* op 6  AttrEntry* attr 11  AttrGroups attr_groups 12
OpDef: bytes name 1  bytes type 2  bytes* input 5  AttrEntry* attr 10  AttrGroups attr_groups 11  bool has_out_attr 20
    int id 21  int stream_id 22  bytes* input_name 23  bytes* src_name 24  int* src_index 25  bytes* dst_name 26
    int* dst_index 27  int* input_i 28  int* output_i 29  int* workspace 30  int* workspace_bytes 31
    bool* is_input_const 32  TensorDescriptor* input_desc 33  TensorDescriptor* output_desc 34
    bytes* subgraph_name 35
AttrEntry: bytes key 1  AttrDef value 2
AttrDef: ListValue list 1  bytes s 2  int i 3  float f 4  bool b 5  bytes bt 7  NamedAttrs func 10
    TensorDescriptor td 11  TensorDef t 12  GraphDef g 13  IntRows list_list_int 14  int dt 15
    FloatRows list_list_float 16  bytes expression 17
ListValue: bytes* s 2  int* i 3  float* f 4  bool* b 5  bytes* bt 7  TensorDescriptor* td 8  TensorDef* t 9
    GraphDef* g 10  NamedAttrs* na 11  int* dt 12  ListValueType val_type 20
ListValueType: = VT_LIST_NONE 0  = VT_LIST_STRING 1  = VT_LIST_INT 2  = VT_LIST_FLOAT 3  = VT_LIST_BOOL 4
    = VT_LIST_BYTES 5  = VT_LIST_TENSOR_DESC 6  = VT_LIST_TENSOR 7  = VT_LIST_GRAPH 8  = VT_LIST_NAMED_ATTRS 9
    = VT_LIST_DATA_TYPE 10
IntRows: IntRow* list_list_i 1
IntRow: int* list_i 1
FloatRows: FloatRow* list_list_f 1
FloatRow: float* list_f 1
NamedAttrs: bytes name 1  AttrEntry* attr 2
TensorDef: TensorDescriptor desc 1  bytes data 2
ShapeDef: int* dim 1
TensorDescriptor: bytes name 1  DataType dtype 2  ShapeDef shape 3  bytes layout 4  AttrEntry* attr 5
    AttrGroups attr_groups 6  bool has_out_attr 9  int size 10  int weight_size 11  bool reuse_input 12
    bool output_tensor 13  bytes device_type 14  bool input_tensor 15  int real_dim_cnt 16  int reuse_input_index 17
    int data_offset 18  int cmps_size 19  bytes cmps_tab 20  int cmps_tab_offset 21
DataType: = DT_UNDEFINED 0  = DT_FLOAT 1  = DT_FLOAT16 2  = DT_INT8 3  = DT_UINT8 4  = DT_INT16 5  = DT_UINT16 6
    = DT_INT32 7  = DT_INT64 8  = DT_UINT32 9  = DT_UINT64 10  = DT_BOOL 11  = DT_DOUBLE 12  = DT_STRING 13
    = DT_DUAL_SUB_INT8 14  = DT_DUAL_SUB_UINT8 15  = DT_COMPLEX64 16  = DT_COMPLEX128 17  = DT_QINT8 18
    = DT_QINT16 19  = DT_QINT32 20  = DT_QUINT8 21  = DT_QUINT16 22  = DT_RESOURCE 23  = DT_STRING_REF 24
    = DT_DUAL 25  = DT_VARIANT 26  = DT_BF16 27  = DT_INT4 28  = DT_UINT1 29  = DT_INT2 30  = DT_UINT2 31
    = DT_COMPLEX32 32  = DT_HIFLOAT8 33  = DT_FLOAT8_E5M2 34  = DT_FLOAT8_E4M3FN 35  = DT_FLOAT8_E8M0 36
    = DT_FLOAT6_E3M2 37  = DT_FLOAT6_E2M3 38  = DT_FLOAT4_E2M1 39  = DT_FLOAT4_E1M2 40  = DT_HIFLOAT4 41
    = DT_BFLOAT16 27
AttrGroups: OtherGroup other_group_def 1  AttrGroupDef* attr_group_def 2
OtherGroup: OtherEntry* attr 1
OtherEntry: bytes key 1  OtherValue value 2
OtherValue: bytes s 1  int i 2  float f 3  bool b 4  bytes bt 5
AttrGroupDef: TensorGroup tensor_attr_group 3  ShapeEnvironment shape_env_attr_group 4
TensorGroup: bytes* origin_symbol_shape 1  bytes* symbolic_value 2
ShapeEnvironment: HintEntry* symbol_to_value 1  SymbolsEntry* value_to_symbol 2  SourceEntry* symbol_to_source 3
    ReplacementEntry* replacements 4  Check* symbol_check_infos 5  Check* symbol_assert_infos 6
    ShapeSetting shape_setting 7  int unique_sym_id 8
HintEntry: bytes key 1  int value 2
SymbolsEntry: int key 1  Symbols value 2
Symbols: bytes* symbols 1
SourceEntry: bytes key 1  Source value 2
Source: int input_data_idx 1  int dim_idx 2
ReplacementEntry: bytes key 1  Replacement value 2
Replacement: bytes replace_expr 1  int rank 2
Check: bytes expr 1  bytes file 2  int line 3  bytes dfx 4
ShapeSetting: bool specialize_zero_one 1  int dynamic_mode 2
)";

}  // namespace graft::detail
