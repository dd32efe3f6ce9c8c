//===- Main.cpp - Runs compute shaders for tests and benchmarks -----------===//

#include "Job.h"

#include <charconv>
#include <iomanip>
#include <iostream>
#include <sstream>

using namespace runner;

static constexpr const char *usage =
    R"(usage: vulkan-runner [SETUP] [SHADER.spv ENTRY [JOB]]
Runs a compute shader with the Khronos validation layer on. Prints one line of
JSON for the device, then one for each job. Exit status: 0 clean, 1 the layer or
the driver complained, 2 bad usage or no device.

SETUP
  --device=D                cpu (the default), gpu, an index, or part of a name
  --no-validation           leave the layer off
  --batch                   read jobs from standard input, one a line, with tabs
                            between the arguments
JOB
  --groups=X,Y,Z            the group count
  --buffer=SET,BINDING,FILE a storage buffer, which is written to FILE.out
  --scratch=SET,BINDING,N   a storage buffer of N bytes, filled with the float 1
  --uniform=SET,BINDING,N   a uniform buffer, filled likewise
  --push=FILE               the push constants
  --spec=ID,N               a 32-bit specialization constant
  --subgroup-size=N         require that subgroup size
  --full-subgroups          require full subgroups
  --stage=KIND,FILE         a shader of a graphics pipeline, in place of
                            SHADER.spv; KIND is vert, frag, mesh and so on
  --attribute=LOCATION      the one input of a vertex shader
  --textures=BINDING,N      N textures with samplers, only in the layout
  --attachments=BINDING,N   N input attachments, likewise
  --layout-only             stop once the pipeline's layout is created
  --pipeline-only           stop once the pipeline is created
  --record-only             stop once the dispatch is recorded
  --time=N                  print the median time of N dispatches
)";

/// Takes a number, and the comma after it, off the front of `text`.
template <typename Number = uint32_t>
static Number takeNumber(std::string &text) {
  Number number = 0;
  auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || (*end && *end != ','))
    throw std::runtime_error("expected a number, not '" + text + "'");
  text.erase(0, end - text.data() + 1);
  return number;
}

static Buffer parseBuffer(const std::string &option, std::string value) {
  Buffer buffer;
  buffer.set = takeNumber<uint8_t>(value);
  buffer.binding = takeNumber(value);
  if (option == "--buffer")
    buffer.path = value;
  else
    buffer.bytes = takeNumber<VkDeviceSize>(value);
  if (option == "--uniform")
    buffer.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  return buffer;
}

static GraphicsStage parseStage(const std::string &value) {
  static const std::map<std::string, VkShaderStageFlagBits> kinds = {
      {"vert", VK_SHADER_STAGE_VERTEX_BIT},
      {"tesc", VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
      {"tese", VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
      {"geom", VK_SHADER_STAGE_GEOMETRY_BIT},
      {"frag", VK_SHADER_STAGE_FRAGMENT_BIT},
      {"task", VK_SHADER_STAGE_TASK_BIT_EXT},
      {"mesh", VK_SHADER_STAGE_MESH_BIT_EXT}};
  size_t comma = value.find(',');
  auto kind = kinds.find(value.substr(0, comma));
  if (kind == kinds.end() || comma == std::string::npos)
    throw std::runtime_error("expected KIND,FILE, not '" + value + "'");
  return {kind->second, value.substr(comma + 1)};
}

static VkDescriptorSetLayoutBinding parseUnbound(bool areTextures,
                                                 std::string value) {
  uint32_t binding = takeNumber(value), count = takeNumber(value);
  if (areTextures)
    return {binding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, count,
            VK_SHADER_STAGE_COMPUTE_BIT};
  return {binding, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, count,
          VK_SHADER_STAGE_FRAGMENT_BIT};
}

static void parseOption(const std::string &argument, Job &job) {
  std::string option = argument.substr(0, argument.find('='));
  std::string value =
      argument.substr(std::min(option.size() + 1, argument.size()));
  if (option == "--groups") {
    for (uint32_t &count : job.groups)
      count = value.empty() ? 1 : takeNumber(value);
  } else if (option == "--buffer" || option == "--scratch" ||
             option == "--uniform") {
    job.buffers.push_back(parseBuffer(option, value));
  } else if (option == "--push") {
    job.pushConstantsPath = value;
  } else if (option == "--spec") {
    uint32_t id = takeNumber(value);
    job.constants[id] = takeNumber(value);
  } else if (option == "--subgroup-size") {
    job.subgroupSize = takeNumber(value);
  } else if (option == "--full-subgroups") {
    job.fullSubgroups = true;
  } else if (option == "--stage") {
    job.stages.push_back(parseStage(value));
  } else if (option == "--attribute") {
    job.attribute = takeNumber(value);
  } else if (option == "--textures" || option == "--attachments") {
    job.unbound.push_back(parseUnbound(option == "--textures", value));
  } else if (option == "--layout-only") {
    job.goal = Job::Goal::Layout;
  } else if (option == "--pipeline-only") {
    job.goal = Job::Goal::Pipeline;
  } else if (option == "--record-only") {
    job.goal = Job::Goal::Record;
  } else if (option == "--time") {
    job.timedDispatches = takeNumber<uint16_t>(value);
  } else {
    throw std::runtime_error("unknown option '" + argument + "'; see --help");
  }
}

static Job parseJob(const std::vector<std::string> &arguments) {
  Job job;
  std::vector<std::string> positional;
  for (const std::string &argument : arguments) {
    if (argument.rfind("--", 0) == 0)
      parseOption(argument, job);
    else
      positional.push_back(argument);
  }
  if (!job.stages.empty())
    positional.insert(positional.begin(), "");
  if (positional.size() != 2)
    throw std::runtime_error(
        "expected a shader and an entry point; see --help");
  job.shaderPath = positional[0];
  job.entryPoint = positional[1];
  return job;
}

static std::vector<Job> readBatch() {
  std::vector<Job> jobs;
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<std::string> arguments;
    std::istringstream fields(line);
    for (std::string field; std::getline(fields, field, '\t');)
      arguments.push_back(field);
    jobs.push_back(parseJob(arguments));
  }
  return jobs;
}

/// `text` as a JSON string, with blanks for its control characters.
static std::string quote(std::string text) {
  for (char &c : text)
    if (static_cast<unsigned char>(c) < ' ')
      c = ' ';
  std::ostringstream stream;
  stream << std::quoted(text);
  return stream.str();
}

/// Runs `job` and prints its line. Returns whether nothing was complained of.
static bool runAndPrint(Context &context, const Job &job) {
  context.complaints.clear();
  std::optional<double> microseconds = run(context, job);
  std::cout << "{\"complaints\": [";
  const char *separator = "";
  for (const Complaint &complaint : context.complaints) {
    std::cout << separator << "{\"id\": " << quote(complaint.id)
              << ", \"text\": " << quote(complaint.text) << '}';
    separator = ", ";
  }
  std::cout << ']';
  if (microseconds)
    std::cout << ", \"microseconds\": " << *microseconds;
  std::cout << "}\n" << std::flush;
  return context.complaints.empty();
}

static int runAll(Context &context, const std::vector<std::string> &arguments) {
  std::string device = "cpu";
  bool validate = true, batch = false;
  std::vector<std::string> rest;
  for (const std::string &argument : arguments) {
    if (argument == "--help") {
      std::cout << usage;
      return 0;
    }
    if (argument.rfind("--device=", 0) == 0)
      device = argument.substr(argument.find('=') + 1);
    else if (argument == "--no-validation")
      validate = false;
    else if (argument == "--batch")
      batch = true;
    else
      rest.push_back(argument);
  }
  std::vector<Job> jobs = batch ? readBatch() : std::vector<Job>();
  if (!rest.empty())
    jobs.push_back(parseJob(rest));

  context.open(device, validate);
  std::cout << "{\"device\": " << quote(context.properties.deviceName)
            << ", \"subgroup_size\": " << context.subgroupSize << "}\n";
  bool clean = true;
  for (const Job &job : jobs)
    clean &= runAndPrint(context, job);
  return clean ? 0 : 1;
}

int main(int argc, char **argv) {
  Context context;
  try {
    return runAll(context, {argv + 1, argv + argc});
  } catch (const Refusal &) {
    for (const Complaint &complaint : context.complaints)
      std::cerr << "vulkan-runner: " << complaint.id << ": " << complaint.text
                << '\n';
  } catch (const std::exception &error) {
    std::cerr << "vulkan-runner: " << error.what() << '\n';
  }
  return 2;
}
