//===- Expr.h - What is known of a value ----------------------------------===//
//
// A value is a polynomial over symbols, whose coefficients may differ between
// lanes: a global id is `64 * group + (0, 1, ..., 63)`. Whatever is no sum or
// product becomes a symbol of its own. Equal expressions have equal fields, so
// that unknowns cancel.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_VALUES_EXPR_H
#define GPU_VALIDATION_LIB_ENGINE_VALUES_EXPR_H

#include "Lanes.h"

#include <numeric>

namespace mlir::gpu_validation::engine {

/// Among which invocations a value is the same.
enum class Level : uint8_t { Dispatch, Workgroup, Lane };

/// What a value is computed from, as a mask.
enum Source : uint16_t {
  /// A host value or a group count that nobody stated.
  FromHost = 1 << 0,
  /// A host value for which a range is stated.
  FromRange = 1 << 1,
  FromGroup = 1 << 2,
  FromCounter = 1 << 3,
  /// The contents of a buffer.
  FromData = 1 << 4,
  /// The contents of workgroup or private memory.
  FromLocal = 1 << 5,
  FromAtomic = 1 << 6,
  /// The values of other lanes.
  FromSubgroup = 1 << 7,
  /// A function or a piece of code that the engine does not follow.
  FromUnknown = 1 << 8,
  FromUndefined = 1 << 9,
};
using Sources = uint16_t;

/// The least and the greatest value in each lane.
struct LaneRange {
  Lanes low = -unbounded;
  Lanes high = unbounded;
};

/// What holds of a symbol or of a sum of them.
struct Traits {
  Level level = Level::Dispatch;
  Sources sources = 0;
  /// The id of the newest symbol in it that changes from one iteration of a
  /// loop to the next.
  uint32_t birth = 0;
  /// It is computed from the size of a buffer, which nobody stated.
  bool readsSize = false;
  /// It holds a `Wrapped` symbol.
  bool wraps = false;
  /// Each symbol in it that has no operands sets one bit, by its id. A value
  /// can hold a symbol only if it has all of that symbol's bits.
  uint64_t leaves = 0;

  void add(const Traits &other) {
    level = std::max(level, other.level);
    sources |= other.sources;
    birth = std::max(birth, other.birth);
    readsSize |= other.readsSize;
    wraps |= other.wraps;
    leaves |= other.leaves;
  }
};

struct Symbol;

struct Term {
  const Symbol *symbol;
  Lanes factor;

  bool operator==(const Term &other) const {
    return symbol == other.symbol && factor == other.factor;
  }
};

struct Sum {
  /// In the order of the symbols' ids.
  ArrayRef<Term> terms;
  Traits traits;
  /// The largest factor, and the greatest common divisor of all.
  int64_t magnitude = 0, divisor = 0;
  /// How large the sum gets while what nobody stated has a typical size.
  int64_t typical = 0;
  /// The `Symbol::getBit` of each factor of each term.
  uint64_t factors = 0;
  /// These are worked out when they are first needed.
  mutable std::optional<LaneRange> range = {};
  mutable const Sum *negative = nullptr;
  mutable std::optional<bool> isSettledByHost = {};
  /// See Refute/Reach.h.
  mutable std::optional<Mask> unknownLanes = {};
};

struct Expr {
  /// Null if the value is known in each lane.
  const Sum *sum = nullptr;
  Lanes rest;

  Expr() = default;
  Expr(int64_t number) : rest(number) {}
  Expr(Lanes numbers) : rest(numbers) {}
  Expr(const Sum *sum, Lanes rest) : sum(sum), rest(rest) {}

  bool operator==(const Expr &other) const {
    return sum == other.sum && rest == other.rest;
  }
  bool operator!=(const Expr &other) const { return !(*this == other); }

  bool isConcrete() const { return !sum; }
  bool isConstant() const { return !sum && rest.isUniform(); }
  ArrayRef<Term> getTerms() const {
    return sum ? sum->terms : ArrayRef<Term>();
  }
  Traits getTraits() const {
    Traits traits = sum ? sum->traits : Traits();
    if (!rest.isUniform())
      traits.level = Level::Lane;
    return traits;
  }
  bool isUniform() const { return getTraits().level != Level::Lane; }
  bool dependsOn(Sources sources) const {
    return sum && (sum->traits.sources & sources) != 0;
  }
  /// Whether all invocations of the dispatch compute it from the host's values
  /// alone.
  bool isOfHost() const {
    return getTraits().level == Level::Dispatch &&
           !dependsOn(~(FromHost | FromRange));
  }
  int64_t getMagnitude() const {
    return std::max(rest.getMagnitude(), sum ? sum->magnitude : 0);
  }
  /// A number that divides the value, and one that divides the difference of
  /// any two values that it may have.
  int64_t getDivisor() const {
    return std::gcd(rest.getDivisor(), sum ? sum->divisor : 0);
  }
  int64_t getStep() const {
    return std::gcd(rest.shape ? rest.shape->divisor : 0,
                    sum ? sum->divisor : 0);
  }
  int64_t getTypical() const {
    return addBounds(rest.getMagnitude(), sum ? sum->typical : 0);
  }
  /// The symbol, if the expression is nothing but one symbol.
  const Symbol *getSymbol() const {
    bool isAlone = sum && sum->terms.size() == 1 && rest == 0 &&
                   sum->terms.front().factor == 1;
    return isAlone ? sum->terms.front().symbol : nullptr;
  }
  Expr plus(int64_t number) const { return {sum, rest.plus(number)}; }
};

struct Symbol {
  /// The comments give the operands, and then the datum.
  enum class Kind : uint8_t {
    /// Datum: a `HostValueId`, or the datum of a `ResourceTerm`.
    Host,
    /// Datum: the axis.
    GroupCount,
    /// (group count). Datum: the axis.
    Group,
    /// How many iterations of a summarized loop have gone before.
    Counter,
    /// (counter, value while the counter is zero). Datum: a `Trend`.
    Carried,
    /// (value). Each lane has the value of the iteration in which it left.
    Escaped,
    /// (symbols...).
    Product,
    /// (dividend, divisor), rounded down. The divisor is not negative.
    Quotient,
    Remainder,
    Minimum,
    Maximum,
    /// (exponent). A power of two.
    Power,
    /// (multiplier, shift, divisor). Whether a `FastDivision` is right. Datum:
    /// whether it adds the dividend.
    Divides,
    /// (value). This and the next two are one or zero.
    AtLeastZero,
    IsZero,
    /// (left, right).
    Both,
    /// (condition, if true, if false).
    Choice,
    /// (value). Its low bits as a number. Datum: the width, negated for a
    /// signed number.
    Wrapped,
    /// (left, right, width, width of the operands). Datum: the `Opcode`.
    Bits,
    /// (inputs...). Datum: tells the functions apart.
    Opaque,
    /// (inputs...). Nothing else is equal to it.
    Unknown,
    /// Datum: the `Undefined` node.
    Undefined,
    /// (byte address, bytes, the number of entries in the object's history, and
    /// a number that changes with that history). Datum: the object.
    Load,
    /// (value, the lane of the subgroup to read). Datum: the subgroup size.
    Shuffled,
    /// (value, who takes part). Datum: for how many neighbours it is the same.
    Collective,
    /// True in at most one lane of each subgroup.
    Elected,
  };
  /// How a carried value compares with its first value. A `Replaced` value is
  /// now and then set to a number that is not computed from it.
  enum Trend : uint8_t {
    Free,
    Replaced,
    NotNegative,
    Rising,
    Falling,
    FallingToZero
  };

  Kind kind;
  uint32_t id = 0;
  int64_t datum = 0;
  ArrayRef<Expr> operands = {};
  Traits traits = {};
  LaneRange range = {};
  int64_t typical = 0;
  /// The symbol as an expression.
  Expr expr = {};
  /// Values that are not negative in any lane that has this symbol's value,
  /// beyond those that follow from its kind.
  mutable ArrayRef<Expr> axioms = {};
  /// Those that follow from its kind, once the prover has needed them.
  mutable std::optional<ArrayRef<Expr>> axiomsOfKind = {};
  /// For a `Load` of an index that the host keeps: the term for the least of
  /// its buffer's numbers, and the claim that they all differ.
  mutable const Symbol *lowest = nullptr, *distinct = nullptr;
  /// A comparison on which the end of a loop depends.
  mutable bool isLoopTest = false;
  /// For `Carried`: whether its next value always depends on it.
  mutable bool accumulates = false;
  /// For `Load`: all lanes that read one address get one value.
  mutable bool isSharedLoad = false;

  /// Its place in a set of symbols that may hold too many.
  uint64_t getBit() const { return uint64_t(1) << id % 64; }
  /// False if no term of `value` is a multiple of this symbol.
  bool mayBeFactorOf(Expr value) const {
    return value.sum && (value.sum->factors & getBit()) != 0;
  }
  /// Whether its operands in a lane settle its value in that lane.
  bool isFunction() const {
    return llvm::is_contained({Kind::Product, Kind::Quotient, Kind::Remainder,
                               Kind::Minimum, Kind::Maximum, Kind::Power,
                               Kind::Divides, Kind::AtLeastZero, Kind::IsZero,
                               Kind::Both, Kind::Choice, Kind::Wrapped,
                               Kind::Bits, Kind::Opaque},
                              kind);
  }
  /// Whether it is a comparison or a conjunction.
  bool isTest() const {
    return kind >= Kind::AtLeastZero && kind <= Kind::Both;
  }
  /// The symbols that it is the product of, as expressions.
  ArrayRef<Expr> getFactors() const {
    return kind == Kind::Product ? operands : ArrayRef(expr);
  }
};

/// Calls `visit` once for each symbol that `roots` hold at any depth. It looks
/// at the operands of those symbols for which `visit` returns true.
void walkSymbols(ArrayRef<Expr> roots,
                 llvm::function_ref<bool(const Symbol &)> visit);

/// Whether `value` holds fewer than `limit` symbols, at all depths together.
bool hasFewerSymbols(Expr value, unsigned limit);

/// Whether `value` holds `symbol` at any depth.
bool mentions(Expr value, const Symbol &symbol);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_VALUES_EXPR_H
