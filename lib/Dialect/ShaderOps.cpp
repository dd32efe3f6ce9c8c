//===- ShaderOps.cpp - Interfaces of imported shaders ---------------------===//
