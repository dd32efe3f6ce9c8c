//===- Folder.h - The values of WGSL's constant expressions ---------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_FOLDER_H
#define GPU_VALIDATION_LIB_READERS_WGSL_FOLDER_H

#include "Arithmetic.h"
#include "llvm/Support/Allocator.h"

namespace mlir::gpu_validation::wgsl {

/// The value of `expression` if it is a scalar constant, and else unknown.
Constant getConstant(const Expression *expression);

/// Works out expressions, and owns the parts of their values.
class Folder {
public:
  /// `expression` is well typed and pure, and its operands are constants.
  ConstantValue fold(const Expression &expression);
  /// Whether such an expression divides an integer by zero.
  static bool dividesByZero(const Expression &expression);

private:
  ConstantValue makeList(ArrayRef<ConstantValue> parts) {
    return {{}, parts.copy(allocator)};
  }
  ConstantValue assemble(const DataType &type, ArrayRef<Constant> &scalars);
  ConstantValue convert(const ConstantValue &value, const DataType &from,
                        const DataType &to);
  ConstantValue castBits(const Expression &operand, const DataType &to);

  llvm::BumpPtrAllocator allocator;
  /// Lists share their parts, so converting each anew could take for ever.
  DenseMap<std::pair<const ConstantValue *, const DataType *>, ConstantValue>
      conversions;
};

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_FOLDER_H
