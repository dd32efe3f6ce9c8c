//===- Variants.h - What variants are called ------------------------------===//

#ifndef GPU_VALIDATION_REPORT_VARIANTS_H
#define GPU_VALIDATION_REPORT_VARIANTS_H

#include "gpu-validation/Checks/Finding.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::gpu_validation {

/// Such as "HALF=1 0=64": the macros, and then the constants.
std::string formatVariant(const Variant &variant);

/// Names each variant by the values that set it apart from the others of its
/// file.
class VariantNames {
public:
  VariantNames() = default;
  explicit VariantNames(llvm::ArrayRef<Result> results);
  void add(llvm::StringRef file, const Variant &variant);

  /// Such as "sum.comp [HALF=1]", or only the file if it has one variant.
  std::string get(llvm::StringRef file, const Variant &variant) const {
    return file.str() + getSuffix(file, variant);
  }
  std::string getSuffix(llvm::StringRef file, const Variant &variant) const;

private:
  struct File {
    Variant first;
    /// The names whose values differ.
    llvm::StringSet<> defines = {}, spec = {};
  };
  llvm::StringMap<File> files;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_VARIANTS_H
