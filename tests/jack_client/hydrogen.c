#include "tests/jack_client/hydrogen.h"

#include "tests/support/require.h"
#include "tests/support/sound.h"

#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define KIT_FOLDER ".hydrogen/data/drumkits/Click"

enum {
  CLICK_FRAMES = 48
};

// Following the timebase master is off as shipped.
static const char SETTINGS[] =
    "<hydrogen_preferences><version>1.2.0</version><audio_engine>"
    "<audio_driver>JACK</audio_driver><use_metronome>false</use_metronome>"
    "<oss_driver/><portaudio_driver/><coreaudio_driver/><alsa_audio_driver/>"
    "<jack_driver><jack_transport_mode>USE_JACK_TRANSPORT</jack_transport_mode>"
    "<jack_timebase_enabled>true</jack_timebase_enabled>"
    "<jack_transport_mode_master>NO_JACK_TIME_MASTER</jack_transport_mode_master>"
    "<jack_connect_defaults>false</jack_connect_defaults></jack_driver>"
    "<midi_driver><driverName>None</driverName></midi_driver>"

    "</audio_engine><gui/><files/></hydrogen_preferences>";

#define INSTRUMENTS                                                                                \
  "<componentList><drumkitComponent><id>0</id><name>Main</name><volume>1</volume>"                 \
  "</drumkitComponent></componentList>"                                                            \
  "<instrumentList><instrument><id>0</id><name>Click</name><drumkit>Click</drumkit>"               \
  "<volume>1</volume><instrumentComponent><component_id>0</component_id><gain>1</gain>"            \
  "<layer><filename>click.wav</filename><min>0</min><max>1</max><gain>1</gain></layer>"            \
  "</instrumentComponent></instrument></instrumentList>"

#define NOTE(tick, velocity)                                                                       \
  "<note><position>" #tick "</position><velocity>" #velocity "</velocity>"                         \
  "<length>-1</length><instrument>0</instrument></note>"

#define PATTERN NOTE(0, 1) NOTE(48, 0.2) NOTE(96, 0.2) NOTE(144, 0.2)

static const char KIT[] = "<drumkit_info><name>Click</name>" INSTRUMENTS "</drumkit_info>";

static const char SONG[] =
    "<song><version>1.2.0</version><bpm>77</bpm><volume>1</volume><name>Quarters</name>"
    "<loopEnabled>true</loopEnabled><mode>pattern</mode><humanize_time>0</humanize_time>"
    "<humanize_velocity>0</humanize_velocity><swing_factor>0</swing_factor>" INSTRUMENTS
    "<patternList><pattern><name>Bar</name><size>192</size><denominator>4</denominator>"
    "<noteList>" PATTERN "</noteList></pattern></patternList>"
    "<patternSequence><group><patternID>Bar</patternID></group></patternSequence></song>";

static void write_xml(const char* path, const char* text) {
  FILE* const file = fopen(path, "we");
  cp_require(file && fprintf(file, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n%s\n", text) > 0 &&
                 fclose(file) == 0,
             path);
}

static void write_files(int sample_rate) {
  mkdir(".hydrogen", 0700);
  mkdir(".hydrogen/data", 0700);
  mkdir(".hydrogen/data/drumkits", 0700);
  mkdir(KIT_FOLDER, 0700);
  float click[CLICK_FRAMES];
  for (int i = 0; i < CLICK_FRAMES; ++i) {
    click[i] = 0.5F;
  }
  cp_sound_write(&(CpSound){sample_rate, CLICK_FRAMES, click}, KIT_FOLDER "/click.wav");
  write_xml(KIT_FOLDER "/drumkit.xml", KIT);
  write_xml(".hydrogen/hydrogen.conf", SETTINGS);
  write_xml("quarters.h2song", SONG);
}

/// h2cli listens for OSC on every interface whatever its settings say, so where that is allowed it
/// gets a network of its own.
static void confine(void) {
  (void)unshare(CLONE_NEWNET);
  const char* const folder = getcwd(NULL, 0);
  setenv("HOME", folder, 1);
  setenv("TMPDIR", folder, 1);
  setenv("QT_QPA_PLATFORM", "offscreen", 1);
  dup2(STDOUT_FILENO, STDERR_FILENO);
}

pid_t cp_hydrogen_start(CpRig* rig) {
  write_files(rig->sample_rate);
  const pid_t hydrogen =
      cp_spawn((const char*[]){"h2cli", "-d", "jack", "-s", "quarters.h2song", NULL}, confine);
  cp_rig_connect(rig, rig->listener.drums, "Hydrogen:out_L");

  // Its ports appear before it has read the song, so it is ready only once it has been heard.
  jack_transport_start(rig->listener.client);
  cp_rig_await(rig, "hit", 1);
  jack_transport_stop(rig->listener.client);
  cp_rig_rest(rig, 0.1);
  rig->listener.log.n_messages = 0;
  return hydrogen;
}
