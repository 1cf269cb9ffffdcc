-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id_c`,
  `Donor__c` as `Donor_c`,
  `Amount__c` as `Amount_c`,
  `Status__c` as `Status_c`,
  `Day__c` as `Day_c`,
  `Tags__c` as `Tags_c`
from `Gift__dll`;

create or replace temporary view `Latest_Dedup` as
select
  *,
  row_number() over ordered as `Dedup_Rank`
from `Gifts`
window ordered as (partition by `Donor_c` order by `Id_c` desc);

create or replace temporary view `Latest_Dedup_2` as
select *
from `Latest_Dedup`
where `Dedup_Rank` = 1;

create or replace temporary view `Donors` as
select
  `Id__c` as `Id_c`,
  `Name__c` as `Name_c`,
  `Parent__c` as `Parent_c`,
  `Score__c` as `Score_c`
from `Donor__dll`;

create or replace temporary view `Tree` as
select string(r.`Id_c`) as id, min(string(r.`Parent_c`)) as parent
from `Donors` r
group by 1;

create or replace temporary view `Tree_2` as
select *
from (select
  r.*,
  array_distinct(array_compact(array(string(r.`Id_c`), string(r.`Parent_c`), p1.parent, p2.parent, p3.parent, p4.parent, p5.parent, p6.parent, p7.parent, p8.parent, p9.parent, p10.parent, p11.parent, p12.parent, p13.parent, p14.parent, p15.parent, p16.parent, p17.parent, p18.parent, p19.parent))) as `_lineage`
from `Donors` r
left join `Tree` p1 on p1.id = string(r.`Parent_c`)
left join `Tree` p2 on p2.id = p1.parent
left join `Tree` p3 on p3.id = p2.parent
left join `Tree` p4 on p4.id = p3.parent
left join `Tree` p5 on p5.id = p4.parent
left join `Tree` p6 on p6.id = p5.parent
left join `Tree` p7 on p7.id = p6.parent
left join `Tree` p8 on p8.id = p7.parent
left join `Tree` p9 on p9.id = p8.parent
left join `Tree` p10 on p10.id = p9.parent
left join `Tree` p11 on p11.id = p10.parent
left join `Tree` p12 on p12.id = p11.parent
left join `Tree` p13 on p13.id = p12.parent
left join `Tree` p14 on p14.id = p13.parent
left join `Tree` p15 on p15.id = p14.parent
left join `Tree` p16 on p16.id = p15.parent
left join `Tree` p17 on p17.id = p16.parent
left join `Tree` p18 on p18.id = p17.parent
left join `Tree` p19 on p19.id = p18.parent)
where assert_true(size(`_lineage`) <= 20, 'a hierarchy is more than 20 levels deep') is null;

create or replace temporary view `Tree_3` as
select
  r.`Id_c`,
  r.`Name_c`,
  r.`Parent_c`,
  r.`Score_c`,
  case when string(r.`Id_c`) is not null and size(r.`_lineage`) > 0 then concat('\\', array_join(r.`_lineage`, '\\')) end as `Path`
from `Tree_2` r;

create or replace temporary view `Latest__dll` as
select
  `Donor_c` as `Donor__c`,
  `Id_c` as `Id__c`,
  `Amount_c` as `Amount__c`
from `Latest_Dedup_2`;

create or replace temporary view `Result__dll` as
select
  `Id_c` as `Id__c`,
  `Path` as `Path__c`
from `Tree_3`;
