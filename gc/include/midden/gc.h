// The whole C++ API. Each of these headers opens with its contract and an example.

#pragma once

#include "midden/array.h"
#include "midden/config.h"
#include "midden/finalizer.h"
#include "midden/heap.h"
#include "midden/identity.h"
#include "midden/inspect.h"
#include "midden/instruments.h"
#include "midden/member.h"
#include "midden/mutator.h"
#include "midden/observer.h"
#include "midden/persistent.h"
#include "midden/probes.h"
#include "midden/root_callback.h"
#include "midden/rooted.h"
#include "midden/scopes.h"
#include "midden/stats.h"
#include "midden/type.h"
#include "midden/visitor.h"
#include "midden/weak.h"
#include "midden/word.h"
