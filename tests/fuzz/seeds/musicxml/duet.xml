<?xml version="1.0" encoding="UTF-8"?>
<score-partwise>
<work><work-title>Duet</work-title></work>
<part-list>
<score-part id="P1"><part-name>Flûte</part-name></score-part>
<score-part id="P2"><part-name>Band</part-name>
<score-instrument id="I1"><instrument-name>Drum</instrument-name></score-instrument>
<midi-instrument id="I1"><midi-channel>10</midi-channel><midi-unpitched>37</midi-unpitched></midi-instrument>
<midi-instrument id="I2"><midi-program>5</midi-program><volume>80</volume><pan>20</pan></midi-instrument>
</score-part>
</part-list>
<part id="P1">
<measure number="0">
<attributes><divisions>2</divisions></attributes>
<attributes><time><beats>3</beats><beat-type>4</beat-type></time></attributes>
<attributes><key><fifths>2</fifths></key></attributes>
<sound tempo="200"/>
<note><pitch><step>C</step><octave>4</octave></pitch><duration>2</duration></note>
</measure><measure number="1">
<barline location="left"><repeat direction="forward"/></barline>
<direction><direction-type><rehearsal>A</rehearsal></direction-type></direction>
<note><grace/><pitch><step>D</step><octave>4</octave></pitch></note>
<note><pitch><step>E</step><octave>4</octave></pitch><duration>2</duration><notations><ornaments><trill-mark/><accidental-mark>flat</accidental-mark></ornaments></notations></note>
<note><chord/><pitch><step>G</step><octave>4</octave></pitch><duration>2</duration><notations><arpeggiate/></notations></note>
<note><pitch><step>F</step><alter>1</alter><octave>4</octave></pitch><duration>4</duration><tie type="start"/></note>
</measure><measure number="2">
<note><pitch><step>F</step><alter>1</alter><octave>4</octave></pitch><duration>2</duration><tie type="stop"/><voice>1</voice></note>
<note><pitch><step>A</step><octave>4</octave></pitch><duration>4</duration><type>half</type><notations><ornaments><tremolo type="single">2</tremolo></ornaments></notations></note>
<backup><duration>6</duration></backup>
<forward><duration>2</duration></forward>
<note><pitch><step>C</step><octave>4</octave></pitch><duration>4</duration><voice>2</voice><notations><fermata/></notations></note>
<barline><repeat direction="backward"/></barline>
</measure><measure number="3">
<direction><direction-type><rehearsal>Second verse</rehearsal></direction-type></direction>
<direction><direction-type><metronome><beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>90</per-minute></metronome></direction-type><offset sound="yes">1</offset></direction>
<note><rest/><duration>4</duration></note>
<note><pitch><step>B</step><octave>4</octave></pitch><duration>2</duration><type>quarter</type><time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></time-modification><notations><ornaments><tremolo type="start">3</tremolo><turn/></ornaments></notations></note>
</measure>
</part>
<part id="P2">
<measure number="0">
<attributes><divisions>2</divisions></attributes>
<attributes><transpose><chromatic>-2</chromatic><octave-change>1</octave-change><double/></transpose></attributes>
<direction><direction-type><dynamics><sfp/></dynamics></direction-type></direction>
<note><pitch><step>C</step><octave>3</octave></pitch><duration>2</duration></note>
</measure><measure number="1">
<direction><direction-type><pedal type="start"/></direction-type></direction>
<note dynamics="80"><unpitched/><duration>2</duration><instrument id="I1"/></note>
<note><pitch><step>G</step><octave>2</octave></pitch><duration>4</duration><instrument id="I2"/></note>
</measure><measure number="2">
<sound dynamics="50" soft-pedal="60" time-only="2"/>
<direction><direction-type><pedal type="change"/></direction-type></direction>
<note><cue/><pitch><step>E</step><octave>4</octave></pitch><duration>6</duration></note>
</measure><measure number="3">
<note><pitch><step>C</step><octave>3</octave></pitch><duration>6</duration></note>
</measure>
</part>
</score-partwise>
