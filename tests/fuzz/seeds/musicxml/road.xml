<score-partwise>
<part id="P1">
<measure number="1">
<attributes><divisions>2</divisions></attributes>
<attributes><time><beats>3+2</beats><beat-type>8</beat-type></time></attributes>
<note><pitch><step>C</step><octave>4</octave></pitch><duration>5</duration></note>
</measure><measure number="2">
<direction><direction-type><segno/></direction-type><sound segno="1"/></direction>
<barline location="left"><repeat direction="forward"/></barline>
<note><pitch><step>D</step><octave>4</octave></pitch><duration>5</duration></note>
</measure><measure number="3">
<barline location="left"><ending number="1,2" type="start"/></barline>
<note><pitch><step>E</step><octave>4</octave></pitch><duration>5</duration></note>
<barline location="right"><ending number="1,2" type="stop"/></barline>
<barline><repeat direction="backward" times="3"/></barline>
</measure><measure number="4">
<barline location="left"><ending number="3" type="start"/></barline>
<note><pitch><step>F</step><octave>4</octave></pitch><duration>5</duration></note>
<barline location="right"><ending number="3" type="discontinue"/></barline>
<direction><direction-type><words>Fine</words></direction-type></direction>
</measure><measure number="5">
<attributes><time><beats>2</beats><beat-type>4</beat-type></time></attributes>
<note><pitch><step>G</step><octave>4</octave></pitch><duration>2</duration></note>
<barline location="middle"><repeat direction="backward" after-jump="yes"/></barline>
<note><pitch><step>A</step><octave>4</octave></pitch><duration>2</duration></note>
<sound tocoda="1" time-only="2"/>
</measure><measure number="6">
<note><pitch><step>B</step><octave>4</octave></pitch><duration>4</duration></note>
<sound dalsegno="1"/>
</measure><measure number="7">
<direction><direction-type><coda/></direction-type><sound coda="1"/></direction>
<attributes><time><senza-misura/></time></attributes>
<note><pitch><step>C</step><octave>4</octave></pitch><duration>9</duration></note>
<direction><direction-type><words>D.C. al Fine</words></direction-type></direction>
</measure>
</part>
</score-partwise>
