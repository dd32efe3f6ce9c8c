//===- QuantityTest.cpp - Numbers that may be unknown ---------------------===//

#include "gpu-validation/Support/Quantity.h"
#include "gtest/gtest.h"

using namespace mlir::gpu_validation;

TEST(Quantity, Saturates) {
  Quantity large = Quantity::known(int64_t(1) << 62);
  EXPECT_EQ((large * Quantity::known(4)).getMin(), Quantity::highest);
  EXPECT_EQ((large + large).getMin(), Quantity::highest);
  EXPECT_EQ(Quantity::known(Quantity::highest).alignTo(16).getMin(),
            Quantity::highest);
}

TEST(Quantity, KeepsTheKnownPartOfASum) {
  Quantity sum = Quantity::known(100) + Quantity::unknown();
  EXPECT_EQ(sum.getValue(), std::nullopt);
  EXPECT_EQ(sum.getMin(), 100);
}

TEST(Quantity, RemembersTheDefaultsThatItRestsOn) {
  Quantity product =
      Quantity::byDefault(8, {"ROWS (id 0)"}) * Quantity::known(4);
  EXPECT_TRUE(product.isDefault());
  EXPECT_EQ(product.getValue(), 32);
  EXPECT_EQ(product.getConstants(), std::vector<std::string>{"ROWS (id 0)"});
}

TEST(Defaults, JoinsSetsOfOneListInItsOrder) {
  auto list = std::make_shared<Defaults::List>(
      Defaults::List{{"A", 0}, {"B"}, {"", 2}});
  Defaults both = Defaults(list, 2) | Defaults(list, 0) | Defaults();
  EXPECT_EQ(both.getNames(), (Defaults::Names{"A (id 0)", "id 2"}));
}

TEST(Defaults, JoinsSetsOfTwoListsByName) {
  Defaults first(Defaults::Names{"B", "A"}), second(Defaults::Names{"A", "C"});
  EXPECT_EQ((first | second).getNames(), (Defaults::Names{"B", "A", "C"}));
}
