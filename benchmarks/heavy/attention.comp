// Attention with a running softmax. A workgroup takes QUERIES rows of one head, and walks over the keys in tiles.
// Dispatch (queries / QUERIES, heads, 1), rounded up.
#version 450

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint WIDTH = 64;   // 32 or 64: the numbers in a query, a key or a value
layout(constant_id = 1) const uint QUERIES = 16; // 8 or 16
layout(constant_id = 2) const uint KEYS = 32;    // 16 or 32

const uint THREADS = 128;
const uint TEAM = THREADS / QUERIES; // The invocations that share a query.
const uint OWN_KEYS = KEYS / TEAM;
const uint OWN_COLUMNS = WIDTH / TEAM;
const uint PITCH = WIDTH + 1;

layout(binding = 0) readonly buffer Queries { float queries[]; };
layout(binding = 1) readonly buffer Keys { float keys[]; };
layout(binding = 2) readonly buffer Values { float values[]; };
layout(binding = 3) writeonly buffer Results { float results[]; };
layout(push_constant) uniform Shape { uint queryCount, keyCount; float scale; };

shared float queryTile[QUERIES * PITCH];
shared float tile[KEYS * PITCH]; // Keys, and then values.
shared float weights[QUERIES * KEYS];
shared float peaks[THREADS];

void stage(bool takesKeys, uint firstKey) {
  for (uint job = gl_LocalInvocationIndex; job < KEYS * WIDTH; job += THREADS) {
    uint key = firstKey + job / WIDTH;
    uint at = (gl_WorkGroupID.y * keyCount + key) * WIDTH + job % WIDTH;
    tile[job / WIDTH * PITCH + job % WIDTH] = key >= keyCount ? 0.0 : takesKeys ? keys[at] : values[at];
  }
  barrier();
}

void main() {
  uint row = gl_LocalInvocationIndex / TEAM, seat = gl_LocalInvocationIndex % TEAM;
  uint query = gl_WorkGroupID.x * QUERIES + row;
  uint start = (gl_WorkGroupID.y * queryCount + query) * WIDTH;
  float sums[OWN_COLUMNS];
  for (uint c = 0; c < OWN_COLUMNS; c++) {
    queryTile[row * PITCH + c * TEAM + seat] = query < queryCount ? scale * queries[start + c * TEAM + seat] : 0.0;
    sums[c] = 0.0;
  }

  float peak = -1e30, total = 0.0;
  for (uint firstKey = 0; firstKey < keyCount; firstKey += KEYS) {
    stage(true, firstKey);
    float scores[OWN_KEYS];
    float ownPeak = peak;
    for (uint k = 0; k < OWN_KEYS; k++) {
      float score = 0.0;
      for (uint c = 0; c < WIDTH; c++)
        score = fma(queryTile[row * PITCH + c], tile[(k * TEAM + seat) * PITCH + c], score);
      scores[k] = firstKey + k * TEAM + seat < keyCount ? score : -1e30;
      ownPeak = max(ownPeak, scores[k]);
    }
    peaks[gl_LocalInvocationIndex] = ownPeak;
    barrier();

    float newPeak = peak;
    for (uint other = 0; other < TEAM; other++)
      newPeak = max(newPeak, peaks[row * TEAM + other]);
    for (uint k = 0; k < OWN_KEYS; k++)
      weights[row * KEYS + k * TEAM + seat] = exp(scores[k] - newPeak);
    float fade = exp(peak - newPeak);
    peak = newPeak;
    stage(false, firstKey);

    total *= fade;
    for (uint c = 0; c < OWN_COLUMNS; c++)
      sums[c] *= fade;
    for (uint k = 0; k < KEYS; k++) {
      float weight = weights[row * KEYS + k];
      total += weight;
      for (uint c = 0; c < OWN_COLUMNS; c++)
        sums[c] = fma(weight, tile[k * PITCH + c * TEAM + seat], sums[c]);
    }
    barrier();
  }

  if (query < queryCount)
    for (uint c = 0; c < OWN_COLUMNS; c++)
      results[start + c * TEAM + seat] = sums[c] / total;
}
