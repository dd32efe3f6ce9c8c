//===- Syntax.h - The spellings that the parser and the printer share -----===//

#ifndef GPU_VALIDATION_KERNEL_FORMULA_SYNTAX_H
#define GPU_VALIDATION_KERNEL_FORMULA_SYNTAX_H

#include "gpu-validation/Kernel/Formula.h"

namespace mlir::gpu_validation::syntax {

using Kind = Formula::Kind;
using Precedence = Formula::Precedence;

struct Spelling {
  Kind kind;
  llvm::StringLiteral text;
};

/// The operators that stand between operands, each before its own prefixes.
inline constexpr Spelling operators[] = {
    {Kind::Or, "||"},      {Kind::And, "&&"},       {Kind::Equal, "=="},
    {Kind::Unequal, "!="}, {Kind::ShiftLeft, "<<"}, {Kind::AtMost, "<="},
    {Kind::AtLeast, ">="}, {Kind::Less, "<"},       {Kind::Greater, ">"},
    {Kind::Add, "+"},      {Kind::Subtract, "-"},   {Kind::Multiply, "*"},
    {Kind::Divide, "/"},   {Kind::Remainder, "%"}};

/// The terms and operations that are written as calls.
inline constexpr Spelling functions[] = {
    {Kind::Spec, "spec"},          {Kind::Bytes, "bytes"},
    {Kind::Width, "width"},        {Kind::Height, "height"},
    {Kind::Depth, "depth"},        {Kind::Length, "length"},
    {Kind::Highest, "highest"},    {Kind::Lowest, "lowest"},
    {Kind::Offset, "offset"},      {Kind::Stride, "stride"},
    {Kind::Distinct, "distinct"},  {Kind::Robust, "robust"},
    {Kind::Apart, "apart"},        {Kind::Same, "same"},
    {Kind::Minimum, "min"},        {Kind::Maximum, "max"},
    {Kind::CeilDivide, "ceil_div"}};

/// Whether a host value of this name must stand in backquotes.
inline bool isReserved(llvm::StringRef name) {
  return name == "min" || name == "max" || name == "ceil_div" ||
         name.starts_with("groups.");
}

/// The start of `text` that names the subject of a term of kind `term` without
/// backquotes. It is empty if there is no such name.
llvm::StringRef takeBareName(llvm::StringRef text, Kind term);

} // namespace mlir::gpu_validation::syntax

#endif // GPU_VALIDATION_KERNEL_FORMULA_SYNTAX_H
