gpu_validation_library(WGSLReader
  Arithmetic.cpp
  Builtins.cpp
  Folder.cpp
  ReadWGSL.cpp
  Lexer.cpp
  Names.cpp
  Operators.cpp
  Parser.cpp
  Resolver.cpp
  StageFacts.cpp
  Statements.cpp
  TermParser.cpp
  Terms.cpp
  TextureUses.cpp
  TypeNames.cpp
  Typer.cpp
  Types.cpp
  VectorArithmetic.cpp
  Behaviour/Computations.cpp
  Behaviour/EntryReader.cpp
  Behaviour/FileCode.cpp
  Behaviour/ReadBuiltins.cpp
  Behaviour/ReadExpressions.cpp
  Behaviour/ReadStatements.cpp

  LINK CommonReader
  )
