gpu_validation_library(Server
  Analysis.cpp
  CheckDocument.cpp
  Documents.cpp
  Hovers.cpp
  Inbox.cpp
  Mends.cpp
  Server.cpp
  Text.cpp
  Worker.cpp
  LINK Tooling
  )
