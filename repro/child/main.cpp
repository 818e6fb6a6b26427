#include "repro/child/serve.h"
#include "repro/runner/run.h"

int main(int argc, char** argv) {
  namespace repro = midden::repro;
  return repro::serve(argc, argv,
                      {.flavour = repro::Flavour::MIDDEN_RUNNER_FLAVOUR,
                       .run = repro::run,
                       .probes_so_far = repro::probes_so_far});
}
