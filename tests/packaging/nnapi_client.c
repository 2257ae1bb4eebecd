// Prints the rectified sum of two vectors, through NNAPI. It declares what it uses of that.

#include <stdint.h>
#include <stdio.h>

enum { kInt32 = 1, kTensorFloat32 = 3, kAdd = 0, kFusedRelu = 1 };

typedef struct OperandType {
  int32_t code;
  uint32_t rank;
  const uint32_t* dimensions;
  float scale;
  int32_t zero_point;
} OperandType;

int ANeuralNetworksModel_create(void**);
int ANeuralNetworksModel_addOperand(void*, const OperandType*);
int ANeuralNetworksModel_setOperandValue(void*, int32_t, const void*, size_t);
int ANeuralNetworksModel_addOperation(void*, int32_t, uint32_t, const uint32_t*, uint32_t,
                                      const uint32_t*);
int ANeuralNetworksModel_identifyInputsAndOutputs(void*, uint32_t, const uint32_t*, uint32_t,
                                                  const uint32_t*);
int ANeuralNetworksModel_finish(void*);
int ANeuralNetworksCompilation_create(void*, void**);
int ANeuralNetworksCompilation_finish(void*);
int ANeuralNetworksExecution_create(void*, void**);
int ANeuralNetworksExecution_setInput(void*, int32_t, const OperandType*, const void*, size_t);
int ANeuralNetworksExecution_setOutput(void*, int32_t, const OperandType*, void*, size_t);
int ANeuralNetworksExecution_compute(void*);

int main(void) {
  const uint32_t size = 3;
  const OperandType vector = {kTensorFloat32, 1, &size, 0, 0};
  const OperandType scalar = {kInt32, 0, NULL, 0, 0};
  const int32_t activation = kFusedRelu;
  const uint32_t operands[] = {0, 1, 2, 3};
  const float a[] = {1, 2, 3};
  const float b[] = {10, -20, 30};
  float sum[] = {-1, -1, -1};
  void* model = NULL;
  void* compilation = NULL;
  void* execution = NULL;
  const int has_failed =
      ANeuralNetworksModel_create(&model) || ANeuralNetworksModel_addOperand(model, &vector) ||
      ANeuralNetworksModel_addOperand(model, &vector) ||
      ANeuralNetworksModel_addOperand(model, &scalar) ||
      ANeuralNetworksModel_addOperand(model, &vector) ||
      ANeuralNetworksModel_setOperandValue(model, 2, &activation, sizeof activation) ||
      ANeuralNetworksModel_addOperation(model, kAdd, 3, operands, 1, operands + 3) ||
      ANeuralNetworksModel_identifyInputsAndOutputs(model, 2, operands, 1, operands + 3) ||
      ANeuralNetworksModel_finish(model) ||
      ANeuralNetworksCompilation_create(model, &compilation) ||
      ANeuralNetworksCompilation_finish(compilation) ||
      ANeuralNetworksExecution_create(compilation, &execution) ||
      ANeuralNetworksExecution_setInput(execution, 0, NULL, a, sizeof a) ||
      ANeuralNetworksExecution_setInput(execution, 1, NULL, b, sizeof b) ||
      ANeuralNetworksExecution_setOutput(execution, 0, NULL, sum, sizeof sum) ||
      ANeuralNetworksExecution_compute(execution);
  printf("%g %g %g\n", sum[0], sum[1], sum[2]);
  return has_failed;
}
