// Programs on which midden-stress could give a wrong verdict, written to the C API.
//
//   stress-subject PART [FILE]
//
// A part that must know how many runs came before it counts them in FILE.

#define _DEFAULT_SOURCE

#include <fcntl.h>
#include <midden/midden.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { rounds = 200, calibration_runs = 2 };

static midden_mutator* mutator;
static midden_type* cell;
static midden_root root;
static const char* tally_file;

static midden_word* make_rooted(void) {
  midden_word* const object = midden_allocate(mutator, cell, 0);
  root.word = (midden_word)object;
  return object;
}

// Says whether an object moved.
static bool work(void) {
  const midden_word first = (midden_word)make_rooted();
  for (int i = 0; i != rounds; ++i) midden_poll(mutator);
  return root.word != first;
}

// This run's number, from 1.
static long count_run(void) {
  const int file = open(tally_file, O_WRONLY | O_APPEND);
  return write(file, "x", 1) == 1 ? lseek(file, 0, SEEK_CUR) : 0;
}

static void set_field(midden_word* object) { midden_store(mutator, object, 0); }

// Each bug holds its object across a poll.
static void store_bug(void) {
  midden_word* const object = make_rooted();
  midden_poll(mutator);
  midden_store(mutator, object, 0);
}

static void first_helper_bug(void) {
  midden_word* const object = make_rooted();
  midden_poll(mutator);
  set_field(object);
}

static void second_helper_bug(void) {
  midden_word* const object = make_rooted();
  midden_poll(mutator);
  set_field(object);
}

static void libc_bug(void) {
  const volatile size_t bytes = sizeof(midden_word);
  midden_word* const object = make_rooted();
  midden_poll(mutator);
  memset(object, 0, bytes);
}

static void many_bugs(void) {
  for (int i = 0; i != rounds; ++i) {
    store_bug();
    first_helper_bug();
    second_helper_bug();
    libc_bug();
  }
}

static void bug_loop(void) {
  for (int i = 0; i != rounds; ++i) store_bug();
}

static void noise_after_a_report(void) {
  static const char line[100] = "a line of the server's log";
  work();
  if (fork() == 0) {
    bug_loop();
    _exit(0);
  }
  wait(NULL);
  for (int i = 0; i != 100; ++i) fprintf(stderr, "%100000s\n", line);
}

// Returns in a child, once its parent has ended.
static void outlive_parent(void) {
  const pid_t parent = getpid();
  work();
  if (fork() != 0) exit(0);
  while (getppid() == parent) usleep(1000);
  usleep(20000);
}

static void bug_in_an_orphan(void) {
  outlive_parent();
  bug_loop();
}

static void sound_orphan(void) {
  outlive_parent();
  work();
}

static void bug_in_a_daemon(void) {
  outlive_parent();
  if (daemon(1, 0) == 0 && work()) abort();
}

static void endless_daemon(void) {
  outlive_parent();
  if (daemon(1, 0) != 0) return;
  FILE* const file = fopen(tally_file, "w");
  fprintf(file, "%d", getpid());
  fclose(file);
  sleep(600);
}

static void ignored_crash_of_a_child(void) {
  work();
  if (fork() == 0) {
    if (work()) abort();
    _exit(0);
  }
  wait(NULL);
}

static void overflow_after_a_move(void) {
  volatile char* const bytes = malloc(1);
  bytes[work()] = 0;
  free((char*)bytes);
}

static void fails_plain(void) {
  work();
  fputs("cannot open test.js\n", stderr);
  exit(66);
}

// As a clock does, it stands still for the first runs.
static void prints_the_date(void) {
  work();
  printf("%d\n", count_run() > calibration_runs);
}

// Forced collections cost it a tenth of a second, on any machine.
static void prints_its_duration(void) {
  const clock_t start = clock();
  if (work()) {
    while (clock() - start < CLOCKS_PER_SEC / 10) continue;
  }
  printf("%d\n", clock() - start >= CLOCKS_PER_SEC / 10);
}

static void flaky_exit(void) {
  work();
  exit(count_run() % 5 == 0);
}

static void signal_first_seed(int signal) {
  work();
  if (count_run() == calibration_runs + 1) raise(signal);
}

static void terminated_once(void) { signal_first_seed(SIGTERM); }
static void aborted_once(void) { signal_first_seed(SIGABRT); }

static void out_of_processor_time(void) {
  if (work()) raise(SIGXCPU);
}

static void frozen_once(void) {
  work();
  if (count_run() != calibration_runs + 1) return;
  if (fork() == 0) {
    sleep(2);
    kill(getppid(), SIGCONT);
    _exit(0);
  }
  raise(SIGSTOP);
}

// Under zeal it takes a second and a half, in short steps.
static void slow_under_zeal(void) {
  for (int i = 0; i != 15; ++i) {
    if (work()) usleep(100000);
  }
}

static void polls_for_ever(void) {
  if (!work()) return;
  while (true) midden_poll(mutator);
}

static void sound(void) { work(); }

static void echo(void) {
  work();
  char line[100];
  if (fgets(line, sizeof line, stdin) == NULL || strcmp(line, "late\n") != 0) exit(9);
}

#define PART(function) {#function, function}

static const struct {
  const char* name;
  void (*play)(void);
} parts[] = {PART(many_bugs),
             PART(noise_after_a_report),
             PART(bug_in_an_orphan),
             PART(sound_orphan),
             PART(bug_in_a_daemon),
             PART(endless_daemon),
             PART(ignored_crash_of_a_child),
             PART(overflow_after_a_move),
             PART(fails_plain),
             PART(prints_the_date),
             PART(prints_its_duration),
             PART(flaky_exit),
             PART(terminated_once),
             PART(aborted_once),
             PART(out_of_processor_time),
             PART(frozen_once),
             PART(slow_under_zeal),
             PART(polls_for_ever),
             PART(sound),
             PART(echo)};

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  tally_file = argv[2];
  const midden_type_info info = {
      .struct_bytes = sizeof info, .name = "Cell", .fixed_bytes = sizeof(midden_word), .slots = 1};
  mutator = midden_attach(midden_heap_create(NULL, NULL), "main", NULL);
  cell = midden_type_create(&info, NULL);
  midden_push_root(mutator, &root, 0);
  for (size_t i = 0; i != sizeof parts / sizeof *parts; ++i) {
    if (strcmp(parts[i].name, argv[1]) == 0) parts[i].play();
  }
  return 0;
}
