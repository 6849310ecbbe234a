<score-partwise>
<identification><encoding><software>MuseScore 3.6</software></encoding></identification>
<part id="P">
<measure number="1">
<attributes><divisions>2</divisions><time><beats>2</beats><beat-type>4</beat-type></time><staves>2</staves><clef number="2"><sign>TAB</sign></clef></attributes>
<direction><direction-type><words>Allegro (♩ = 96)</words></direction-type></direction>
<direction><direction-type><words>Swing</words></direction-type></direction>
<direction><direction-type><wedge type="crescendo"/></direction-type></direction>
<note><grace/><pitch><step>D</step><octave>4</octave></pitch><type>eighth</type></note>
<note><pitch><step>C</step><octave>4</octave></pitch><duration>2</duration><notations><slur type="start"/><ornaments><wavy-line type="start"/></ornaments></notations></note>
<note><pitch><step>E</step><octave>4</octave></pitch><duration>1</duration><notations><articulations><staccato/><caesura/></articulations></notations></note>
<note><cue/><pitch><step>G</step><octave>4</octave></pitch><duration>1</duration><notations><slur type="stop"/><ornaments><wavy-line type="stop"/></ornaments></notations></note>
<direction><direction-type><wedge type="stop"/></direction-type></direction>
<backup><duration>4</duration></backup>
<note><pitch><step>C</step><octave>4</octave></pitch><duration>2</duration><staff>2</staff></note>
<note><rest/><duration>4</duration></note>
</measure>
<measure number="2">
<attributes><measure-style><measure-repeat type="start">1</measure-repeat></measure-style></attributes>
<direction><direction-type><words>rit.</words></direction-type></direction>
<note><rest/><duration>4</duration></note>
<barline><bar-style>light-heavy</bar-style></barline>
</measure>
<measure number="3">
<attributes><measure-style><measure-repeat type="stop"/></measure-style></attributes>
<direction><direction-type><words>Trio</words></direction-type></direction>
<direction><direction-type><words>a tempo, dim.</words></direction-type></direction>
<note><pitch><step>A</step><octave>3</octave></pitch><duration>2</duration><notations><arpeggiate/><ornaments><delayed-turn/></ornaments></notations></note>
<note><chord/><pitch><step>D</step><octave>4</octave></pitch><duration>2</duration><notehead>diamond</notehead></note>
<attributes><measure-style><beat-repeat type="start"/></measure-style></attributes>
<note><rest/><duration>2</duration></note>
<direction><direction-type><words>Menuetto D.C.</words></direction-type></direction>
</measure>
<measure number="4">
<direction><direction-type><words>Adagio</words></direction-type></direction>
<note><pitch><step>B</step><octave>4</octave></pitch><duration>2</duration><notehead>slash</notehead></note>
<note><pitch><step>F</step><octave>4</octave></pitch><duration>2</duration><notations><ornaments><tremolo>3</tremolo></ornaments></notations></note>
<barline><bar-style>light-light</bar-style></barline>
</measure>
</part>
</score-partwise>
